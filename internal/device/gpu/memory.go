package gpu

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"unsafe"

	"github.com/halfulp/halfulp/internal/dtype"
)

// Slice is a run of elements in a device's memory.
type Slice struct {
	device      *Device
	memory      *resource
	typ         dtype.Type
	offset, len int // in elements
}

// Type is the type of the elements.
func (s Slice) Type() dtype.Type { return s.typ }

// Len is the number of elements.
func (s Slice) Len() int { return s.len }

// Sub returns elements lo up to, but not including, hi.
func (s Slice) Sub(lo, hi int) Slice {
	if lo < 0 || hi < lo || hi > s.len {
		panic(fmt.Sprintf("gpu: elements %d to %d are not in a slice of %d", lo, hi, s.len))
	}
	s.offset, s.len = s.offset+lo, hi-lo
	return s
}

// Free releases the whole allocation that s is part of, once queued work is done with it.
func (s Slice) Free() error {
	if s.device == nil {
		return nil
	}
	return s.device.retire(s.memory, &s.memory.released)
}

func (s Slice) address() uintptr { return s.memory.handle + uintptr(s.offset*s.typ.Size()) }

func (s Slice) size() uintptr { return uintptr(s.len * s.typ.Size()) }

func (s Slice) overlaps(t Slice) bool {
	return max(s.address(), t.address()) < min(s.address()+s.size(), t.address()+t.size())
}

// Alloc returns n elements whose values are undefined. They last until Free or Close.
func (d *Device) Alloc(t dtype.Type, n int) (Slice, error) {
	if t.Size() == 0 || n < 0 || n > math.MaxInt/t.Size() {
		return Slice{}, d.named(fmt.Errorf("cannot allocate %d of %v", n, t))
	}
	var memory *resource
	err := d.use(func() (err error) {
		memory, err = d.allocate(max(n*t.Size(), 1)) // the driver refuses 0
		return err
	})
	if err != nil {
		return Slice{}, err
	}
	return Slice{d, memory, t, 0, n}, nil
}

func (d *Device) allocate(bytes int) (*resource, error) {
	var address uintptr
	if err := d.api.MemAlloc.Call(uintptr(unsafe.Pointer(&address)), uintptr(bytes)); err != nil {
		return nil, fmt.Errorf("allocating %d bytes: %w", bytes, err)
	}
	return d.own(address, &d.api.MemFree), nil
}

// Memory returns the bytes that are free on the GPU, and those that it has in all.
func (d *Device) Memory() (free, total uint64, err error) {
	err = d.use(func() error {
		return d.api.MemGetInfo.Call(uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	})
	return free, total, err
}

// check keeps bad addresses from the GPU, where a fault would ruin the whole context.
func (d *Device) check(s Slice, t dtype.Type, n int) error {
	switch {
	case s.device != d:
		return errors.New("the slice was not allocated on this device")
	case s.memory.released:
		return errors.New("the slice has been freed")
	case s.typ != t || s.len != n:
		return fmt.Errorf("the slice is %d of %v, not %d of %v", s.len, s.typ, n, t)
	}
	return nil
}

// Upload copies src to dst after the queued work, and waits.
func (d *Device) Upload(dst Slice, src dtype.Slice) error {
	return d.transfer(dst, src, func() error {
		return d.api.CopyToDevice.Call(dst.address(), uintptr(src.Data), dst.size(), d.queue)
	})
}

// Download copies src to dst after the queued work, and waits.
func (d *Device) Download(dst dtype.Slice, src Slice) error {
	return d.transfer(src, dst, func() error {
		return d.api.CopyToHost.Call(uintptr(dst.Data), src.address(), src.size(), d.queue)
	})
}

func (d *Device) transfer(resident Slice, host dtype.Slice, start func() error) error {
	return d.use(func() error {
		if err := d.check(resident, host.Type, host.Len); err != nil || host.Len == 0 {
			return err
		}
		var pinner runtime.Pinner
		pinner.Pin(host.Data)
		defer pinner.Unpin()
		if err := start(); err != nil {
			return err
		}
		return d.api.StreamSynchronize.Call(d.queue)
	})
}

// Copy queues a copy between slices that do not overlap.
func (d *Device) Copy(dst, src Slice) error {
	return d.use(func() error {
		for _, s := range [...]Slice{src, dst} {
			if err := d.check(s, src.typ, src.len); err != nil {
				return err
			}
		}
		if dst.overlaps(src) {
			return errors.New("the slices of a copy overlap")
		}
		return d.api.CopyOnDevice.Call(dst.address(), src.address(), src.size(), d.queue)
	})
}
