// Package cuda runs programs on NVIDIA GPUs. It needs the driver alone: no toolkit and no cgo.
package cuda

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/halfulp/halfulp/internal/backend/ptx"
	"github.com/halfulp/halfulp/internal/device"
)

var errClosed = errors.New("the device is closed")

// Device is an open GPU. It is safe for concurrent use.
//
// Work on resident memory (Launch, Copy, Upload, Download) forms one queue, which runs
// in order. Kernel.Run, on host memory, is independent of that queue.
type Device struct {
	*driver
	name, description string
	handle, context   uintptr
	sm                int
	queue             uintptr

	turns      chan struct{} // holds a token for each Run under way
	idleStages chan *stage

	// inUse is shared by calls that use resources, and held alone by those that release them.
	inUse  sync.RWMutex
	closed bool

	ownedLock sync.Mutex
	owned     map[*resource]struct{}
}

var _ device.Device = (*Device)(nil)

// resource is something that the driver holds for us until release is called on it.
type resource struct {
	handle   uintptr
	release  entry
	released bool
}

// Count returns the number of GPUs, or what is missing for there to be any.
func Count() (int, error) {
	driver, err := loadDriver()
	if err != nil {
		return 0, err
	}
	var count int32
	err = driver.call(deviceGetCount, uintptr(unsafe.Pointer(&count)))
	return int(count), err
}

// Open opens a GPU. Indices count from 0.
func Open(index int) (*Device, error) {
	d := &Device{
		name:       fmt.Sprint("cuda:", index),
		turns:      make(chan struct{}, maxStages),
		idleStages: make(chan *stage, maxStages),
		owned:      map[*resource]struct{}{},
	}
	if err := d.identify(index); err != nil {
		return nil, d.named(err)
	}
	if err := d.call(primaryContextRetain, uintptr(unsafe.Pointer(&d.context)), d.handle); err != nil {
		return nil, d.named(err)
	}
	err := d.use(func() error {
		queue, err := d.newStream()
		if err == nil {
			d.queue = queue.handle
		}
		return err
	})
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Device) identify(index int) error {
	count, err := Count()
	if err != nil {
		return err
	}
	if index < 0 || index >= count {
		return fmt.Errorf("no such GPU: the NVIDIA driver finds %d, numbered from 0", count)
	}
	if d.driver, err = loadDriver(); err != nil {
		return err
	}
	var handle, major, minor int32
	if err := d.call(deviceGet, uintptr(unsafe.Pointer(&handle)), uintptr(index)); err != nil {
		return err
	}
	d.handle = uintptr(handle)
	var model [256]byte
	if err := errors.Join(
		d.call(deviceGetName, uintptr(unsafe.Pointer(&model)), uintptr(len(model)-1), d.handle),
		d.call(deviceGetAttribute, uintptr(unsafe.Pointer(&major)), attributeMajor, d.handle),
		d.call(deviceGetAttribute, uintptr(unsafe.Pointer(&minor)), attributeMinor, d.handle),
	); err != nil {
		return err
	}
	if d.sm = int(10*major + minor); d.sm < ptx.MinSM {
		return fmt.Errorf("%s has compute capability %d.%d: 7.5 or later is needed", goString(&model[0]), major, minor)
	}
	d.description = fmt.Sprintf("%s, compute capability %d.%d, PTX through the driver", goString(&model[0]), major, minor)
	return nil
}

// Name is the device's name on a command line.
func (d *Device) Name() string { return d.name }

// Description names the hardware and the way in which it is driven.
func (d *Device) Description() string { return d.description }

// Close waits for the device's work, and releases all its kernels and memory.
func (d *Device) Close() error {
	d.inUse.Lock()
	defer d.inUse.Unlock()
	if d.closed {
		return nil
	}
	d.closed = true
	// Releasing the context is not enough: others in the process may hold it too.
	err := d.inContext(func() error {
		first := d.call(streamSynchronize, d.queue)
		for r := range d.owned {
			if err := d.disown(r); first == nil {
				first = err
			}
		}
		return first
	})
	return d.named(errors.Join(err, d.call(primaryContextRelease, d.handle)))
}

func (d *Device) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", d.name, err)
}

// use runs f, during which no resource is released. f must not call use again.
func (d *Device) use(f func() error) error {
	d.inUse.RLock()
	defer d.inUse.RUnlock()
	if d.closed {
		return d.named(errClosed)
	}
	return d.named(d.inContext(f))
}

// inContext runs f on one thread, because the current context belongs to a thread.
func (d *Device) inContext(f func() error) (err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := d.call(contextPush, d.context); err != nil {
		return err
	}
	defer func() {
		var popped uintptr
		if popErr := d.call(contextPop, uintptr(unsafe.Pointer(&popped))); err == nil {
			err = popErr
		}
	}()
	return f()
}

func (d *Device) own(handle uintptr, release entry) *resource {
	r := &resource{handle: handle, release: release}
	d.ownedLock.Lock()
	defer d.ownedLock.Unlock()
	d.owned[r] = struct{}{}
	return r
}

// disown releases a resource that nothing can be using.
func (d *Device) disown(r *resource) error {
	d.ownedLock.Lock()
	delete(d.owned, r)
	d.ownedLock.Unlock()
	r.released = true
	return d.call(r.release, r.handle)
}

// retire releases a resource once calls and queued work are done with it. It may be repeated.
func (d *Device) retire(r *resource) error {
	d.inUse.Lock()
	defer d.inUse.Unlock()
	if d.closed || r.released {
		return nil
	}
	return d.named(d.inContext(func() error {
		return errors.Join(d.call(streamSynchronize, d.queue), d.disown(r))
	}))
}

func (d *Device) newStream() (*resource, error) {
	var stream uintptr
	if err := d.call(streamCreate, uintptr(unsafe.Pointer(&stream)), streamNonBlocking); err != nil {
		return nil, err
	}
	return d.own(stream, streamDestroy), nil
}
