package library

import (
	"context"
	"runtime"
	"sync"
	"unsafe"

	"github.com/halfulp/halfulp/internal/device/foreign"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/subject"
)

// record is the registers of one call, so that one loop in assembly serves every signature.
// A foreign call for each input would cost far more than the function. The assembly knows this layout.
type record [10]uint64

// The slots of a record.
const (
	floatArgs   = 0 // three registers
	integerArgs = 3 // three registers
	floatResult = 6
	intResult   = 7
	pointedAt   = 8 // two results that are passed by address
)

// positional is whether an argument's register depends on its place among all arguments,
// and not only among those of its kind.
const positional = runtime.GOOS == "windows" && runtime.GOARCH == "amd64"

// block is the records of one foreign call. They fit the first-level cache.
type block [256]record

var blocks = sync.Pool{New: func() any { return new(block) }}

// caller knows the slots of one function's arguments and results.
type caller struct {
	address       uintptr
	mode          uint64
	args, results []int
	pointers      []int // the slots that hold the addresses of pointedAt and the slot after it
}

func newCaller(address uintptr, mode uint64, s subject.Subject) *caller {
	c := &caller{address: address, mode: mode}
	used := map[int]int{}
	next := func(kind int) int {
		slot := kind + used[kind]
		if positional {
			slot = kind + used[floatArgs] + used[integerArgs]
		}
		used[kind]++
		return slot
	}
	args, results := s.Signature()
	for _, t := range args {
		if t.IsFloat() {
			c.args = append(c.args, next(floatArgs))
		} else {
			c.args = append(c.args, next(integerArgs))
		}
	}
	for k, t := range results {
		switch {
		case k > 0 || s.Function() == "sincos":
			c.results = append(c.results, pointedAt+len(c.pointers))
			c.pointers = append(c.pointers, next(integerArgs))
		case t.IsFloat():
			c.results = append(c.results, floatResult)
		default:
			c.results = append(c.results, intResult)
		}
	}
	return c
}

func (c *caller) call(ctx context.Context, results, args []dtype.Slice) error {
	b := blocks.Get().(*block) // on the heap, where addresses stay good
	defer blocks.Put(b)
	for lo := 0; lo < args[0].Len; lo += len(b) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		hi := min(lo+len(b), args[0].Len)
		records := b[:hi-lo]
		for k, slot := range c.args {
			pack(records, slot, args[k].Sub(lo, hi))
		}
		for k, slot := range c.pointers {
			for i := range records {
				target := &records[i][pointedAt+k]
				*target, records[i][slot] = 0, uint64(uintptr(unsafe.Pointer(target)))
			}
		}
		foreign.Call(loopAddress, c.address, uintptr(unsafe.Pointer(b)), uintptr(len(records)), uintptr(c.mode))
		for k, slot := range c.results {
			unpack(results[k].Sub(lo, hi), records, slot)
		}
	}
	return nil
}

func pack(records []record, slot int, arg dtype.Slice) {
	switch arg.Type {
	case dtype.I32:
		widen(records, slot, dtype.View[int32](arg)) // with its sign, since C's pown and rootn take a long long
	case dtype.F32:
		widen(records, slot, dtype.View[uint32](arg))
	case dtype.F64:
		widen(records, slot, dtype.View[uint64](arg))
	default:
		widen(records, slot, dtype.View[uint16](arg))
	}
}

func widen[E int32 | uint16 | uint32 | uint64](records []record, slot int, from []E) {
	for i, x := range from {
		records[i][slot] = uint64(x)
	}
}

func unpack(result dtype.Slice, records []record, slot int) {
	switch result.Type.Size() {
	case 1:
		for i := range records {
			dtype.View[bool](result)[i] = int32(records[i][slot]) != 0
		}
	case 2:
		narrow(dtype.View[uint16](result), records, slot)
	case 4:
		narrow(dtype.View[uint32](result), records, slot)
	default:
		narrow(dtype.View[uint64](result), records, slot)
	}
}

func narrow[E uint16 | uint32 | uint64](to []E, records []record, slot int) {
	for i := range to {
		to[i] = E(records[i][slot])
	}
}
