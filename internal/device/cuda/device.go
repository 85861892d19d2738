// Package cuda runs programs on NVIDIA GPUs. It needs the driver alone: no toolkit and no cgo.
package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"unsafe"

	"github.com/halfulp/halfulp/internal/backend/ptx"
	"github.com/halfulp/halfulp/internal/device"
	"github.com/halfulp/halfulp/internal/device/foreign"
	"github.com/halfulp/halfulp/internal/device/gpu"
	"github.com/halfulp/halfulp/internal/ir"
	"github.com/halfulp/halfulp/internal/ir/passes"
)

// Device is an open GPU. It is safe for concurrent use.
type Device struct {
	*gpu.Device
	model string
	sm    int
	// cacheBytes is the size of the L2 cache.
	cacheBytes int
}

var _ device.Device = (*Device)(nil)

// Count returns the number of GPUs, or what is missing for there to be any.
func Count() (int, error) {
	driver, err := loadDriver()
	if err != nil {
		return 0, err
	}
	var count int32
	err = driver.deviceGetCount.Call(uintptr(unsafe.Pointer(&count)))
	return int(count), err
}

// Open opens a GPU. Indices count from 0.
func Open(index int) (*Device, error) {
	name := fmt.Sprint("cuda:", index)
	context, model, sm, err := identify(index)
	var cacheBytes int32
	if err == nil {
		err = context.deviceGetAttribute.Call(uintptr(unsafe.Pointer(&cacheBytes)), attributeL2Bytes, context.device)
	}
	if err == nil {
		err = context.primaryContextRetain.Call(uintptr(unsafe.Pointer(&context.handle)), context.device)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	description := fmt.Sprintf("%s, compute capability %d.%d, PTX through the driver", model, sm/10, sm%10)
	shared, err := gpu.Open(&context.API, context, name, description)
	if err != nil {
		return nil, err
	}
	return &Device{shared, model, sm, int(cacheBytes)}, nil
}

// Hardware returns the GPU's model, and its compute capability as in 90 for 9.0.
func (d *Device) Hardware() (model string, sm int) { return d.model, d.sm }

// identify returns a context that is not yet retained.
func identify(index int) (context *primaryContext, model string, sm int, err error) {
	count, err := Count()
	if err != nil {
		return nil, "", 0, err
	}
	if index < 0 || index >= count {
		return nil, "", 0, fmt.Errorf("no such GPU: the NVIDIA driver finds %d, numbered from 0", count)
	}
	d, err := loadDriver()
	if err != nil {
		return nil, "", 0, err
	}
	var handle, major, minor int32
	if err := d.deviceGet.Call(uintptr(unsafe.Pointer(&handle)), uintptr(index)); err != nil {
		return nil, "", 0, err
	}
	var name [256]byte
	if err := errors.Join(
		d.deviceGetName.Call(uintptr(unsafe.Pointer(&name)), uintptr(len(name)-1), uintptr(handle)),
		d.deviceGetAttribute.Call(uintptr(unsafe.Pointer(&major)), attributeMajor, uintptr(handle)),
		d.deviceGetAttribute.Call(uintptr(unsafe.Pointer(&minor)), attributeMinor, uintptr(handle)),
	); err != nil {
		return nil, "", 0, err
	}
	model, sm = foreign.GoString(&name[0]), int(10*major+minor)
	if sm < ptx.MinSM {
		return nil, "", 0, fmt.Errorf("%s has compute capability %d.%d: 7.5 or later is needed", model, major, minor)
	}
	return &primaryContext{driver: d, device: uintptr(handle)}, model, sm, nil
}

// Compile optimises and compiles p, which must be well formed.
func (d *Device) Compile(p *ir.Program) (device.Kernel, error) {
	k, err := d.load(passes.Optimize(p), ptx.Options{})
	if err != nil {
		return nil, err
	}
	return k, nil
}

func (d *Device) load(p *ir.Program, options ptx.Options) (*gpu.Kernel, error) {
	source, err := ptx.Compile(p, d.complete(options))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.Name(), err)
	}
	kernels, err := d.LoadModule([]byte(source.Text), entryOf(p, source))
	if err != nil {
		return nil, err
	}
	return kernels[0], nil
}

// complete fills in the options that depend on the GPU. Reading ahead by a 25th of the cache is
// 2 MiB on an H100, where three times as much begins to be evicted before its use.
func (d *Device) complete(o ptx.Options) ptx.Options {
	o.SM, o.Ahead = cmp.Or(o.SM, d.sm), cmp.Or(o.Ahead, d.cacheBytes/25)
	return o
}

func entryOf(p *ir.Program, m *ptx.Module) gpu.Entry {
	return gpu.Entry{Name: ptx.Entry, Program: p, Threads: m.Threads, BlockLen: m.BlockLen}
}
