package gpu

import (
	"errors"
	"fmt"
	"time"
	"unsafe"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir"
)

// Arg is an input of a launch: a Scalar for a uniform parameter, and otherwise a Slice.
type Arg interface{ isArg() }

// Scalar is one element, which travels with the launch.
type Scalar struct {
	Type dtype.Type
	Bits uint64
}

func (Slice) isArg()  {}
func (Scalar) isArg() {}

// Launch queues the computation of results from args, all of one length.
// A result may be one of the arguments, but may not overlap one in part.
func (k *Kernel) Launch(results []Slice, args ...Arg) error {
	p, d := k.entry.Program, k.device
	if len(results) != len(p.Results) || len(args) != len(p.Params) {
		return d.named(fmt.Errorf("the kernel has %d results and %d arguments, not %d and %d",
			len(p.Results), len(p.Params), len(results), len(args)))
	}
	return d.use(func() error {
		n := results[0].len
		operands := make([]uint64, 0, len(results)+len(args))
		for i, r := range results {
			address, err := d.encode(r, ir.Param{Type: p.TypeOf(p.Results[i])}, n, results[:i])
			if err != nil {
				return fmt.Errorf("result %d: %w", i+1, err)
			}
			operands = append(operands, address)
		}
		for i, arg := range args {
			operand, err := d.encode(arg, p.Params[i], n, results)
			if err != nil {
				return fmt.Errorf("argument %d: %w", i+1, err)
			}
			operands = append(operands, operand)
		}
		if n == 0 {
			return nil
		}
		return k.enqueue(d.queue, n, operands)
	})
}

// encode checks an operand against its parameter and the results, and returns its 64 bits.
func (d *Device) encode(arg Arg, param ir.Param, n int, results []Slice) (uint64, error) {
	if param.Uniform {
		scalar, ok := arg.(Scalar)
		if !ok || scalar.Type != param.Type {
			return 0, fmt.Errorf("a scalar of %v is needed", param.Type)
		}
		return scalar.Bits, nil
	}
	s, ok := arg.(Slice)
	if !ok {
		return 0, fmt.Errorf("a slice of %v is needed", param.Type)
	}
	if err := d.check(s, param.Type, n); err != nil {
		return 0, err
	}
	for i, r := range results {
		if s != r && s.overlaps(r) {
			return 0, fmt.Errorf("the slice overlaps a part of result %d", i+1)
		}
	}
	return uint64(s.address()), nil
}

// Synchronize waits for the queued work, and reports its failure.
func (d *Device) Synchronize() error {
	return d.use(func() error { return d.api.StreamSynchronize.Call(d.queue) })
}

// Time returns how long the GPU takes, by its own clock, over what work queues.
func (d *Device) Time(work func() error) (elapsed time.Duration, err error) {
	var start, stop *resource
	defer func() {
		for _, event := range [...]*resource{start, stop} {
			if event != nil {
				err = errors.Join(err, d.retire(event, &event.released))
			}
		}
	}()
	if start, err = d.mark(); err != nil {
		return 0, err
	}
	if err = work(); err != nil {
		return 0, err
	}
	if stop, err = d.mark(); err != nil {
		return 0, err
	}
	var milliseconds float32
	err = d.use(func() error {
		if err := d.api.EventSynchronize.Call(stop.handle); err != nil {
			return err
		}
		return d.api.EventElapsedTime.Call(uintptr(unsafe.Pointer(&milliseconds)), start.handle, stop.handle)
	})
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}

// mark queues a new event. The caller retires the event if there is one, even after an error.
func (d *Device) mark() (event *resource, err error) {
	err = d.use(func() error {
		var handle uintptr
		if err := d.api.EventCreate.Call(uintptr(unsafe.Pointer(&handle)), 0); err != nil {
			return err
		}
		event = d.own(handle, &d.api.EventDestroy)
		return d.api.EventRecord.Call(handle, d.queue)
	})
	return event, err
}
