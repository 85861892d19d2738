package cuda

import (
	"errors"
	"fmt"

	"github.com/halfulp/halfulp/internal/backend/ptx"
	"github.com/halfulp/halfulp/internal/device"
	"github.com/halfulp/halfulp/internal/device/gpu"
	"github.com/halfulp/halfulp/internal/grid"
)

// CompileGrid compiles one kernel, in a shape of the caller's choice. Options.SM is the GPU's unless it is set.
func (d *Device) CompileGrid(k *grid.Kernel, o ptx.Options) (device.GridKernel, error) {
	if o.SM == 0 {
		o.SM = d.sm
	}
	p := k.Plain()
	if p == nil {
		return nil, errors.ErrUnsupported
	}
	source, err := ptx.Compile(p, o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.Name(), err)
	}
	kernels, err := d.LoadGridModule([]byte(source.Text), gpu.PlainEntry(k, entryOf(p, source)))
	if err != nil {
		return nil, err
	}
	return kernels[0], nil
}
