package sycl

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/halfulp/halfulp/internal/device"
	"github.com/halfulp/halfulp/internal/device/foreign"
	"github.com/halfulp/halfulp/internal/dtype"
)

// Plain is a device with icpx's own floating-point defaults, for source that is not ours.
// It is not probed. It is safe for concurrent use.
type Plain struct {
	Model, Driver string
	// KeepsSubnormals has each float type that the device computes in, and its claim about it.
	KeepsSubnormals map[dtype.Type]bool

	device *Device
}

// OpenPlain opens a device whose every build gets options.
func OpenPlain(index int, options []string) (*Plain, error) {
	p := &Plain{KeepsSubnormals: map[dtype.Type]bool{}}
	d, err := start(index, func(d *Device) (err error) {
		if d.compiler, err = newCompiler(options); err == nil {
			err = p.identify(d)
		}
		return d.named(err)
	})
	if err != nil {
		return nil, err
	}
	p.device = d
	return p, nil
}

func (p *Plain) identify(d *Device) error {
	const lacks, keeps = 0, 2
	var driver [textSize]byte
	var claims [3]uint64
	err := d.shim.call(getClaims, d.queue, uintptr(unsafe.Pointer(&driver)), uintptr(unsafe.Pointer(&claims)))
	for i, t := range []dtype.Type{dtype.F16, dtype.F32, dtype.F64} {
		if claims[i] != lacks {
			p.KeepsSubnormals[t] = claims[i] == keeps
		}
	}
	version, _, _ := strings.Cut(d.compiler.version, "\n")
	p.Model, p.Driver = d.model, foreign.GoString(&driver[0])+"; "+version
	return err
}

// Build compiles text, which follows <sycl/sycl.hpp>, and returns a kernel for each entry.
// An entry is a function that takes a sycl::queue as void * first, and submits to it.
func (p *Plain) Build(text string, entries []device.Entry) (kernels []device.Kernel, err error) {
	launchers, err := p.device.loadModule(len(entries), func(_ string, i int) string { return launcherName(i) },
		func(tag string) (string, error) {
			var source strings.Builder
			space := "halfulp_m" + tag
			fmt.Fprintf(&source, "#include <sycl/sycl.hpp>\nnamespace %s {\n%s}\n%s", space, text, spreadSource)
			for i, e := range entries {
				source.WriteString(launcherSource(i, space+"::"+e.Name, len(e.Results)+len(e.Args)))
			}
			return source.String(), nil
		})
	for i, launcher := range launchers {
		kernels = append(kernels, &kernel{device: p.device, program: entries[i].Outline(), launcher: launcher})
	}
	return kernels, err
}

// Close releases the queue and the device's memory.
func (p *Plain) Close() error { return p.device.Close() }
