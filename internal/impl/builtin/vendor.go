// Package builtin offers the checker what a device's own compiler builds.
package builtin

import (
	"context"
	"errors"
	"fmt"

	"github.com/halfulp/halfulp/internal/device"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/impl"
	"github.com/halfulp/halfulp/internal/subject"
)

// Vendor returns the built-in functions of a device such as "opencl:0". Its compiler gets
// buildOptions, and no option that bears on accuracy besides.
func Vendor(device, buildOptions string) (impl.Implementation, error) {
	t, err := openTarget("vendor", device, settings{options: buildOptions})
	if err != nil {
		return nil, err
	}
	return &vendor{target: t}, nil
}

// Kernel returns the functions in the user's source file.
func Kernel(path, device, buildOptions string) (impl.Implementation, error) {
	return nil, errors.ErrUnsupported
}

type vendor struct {
	*target
}

func (v *vendor) Load(ctx context.Context, s subject.Subject) (*impl.Function, error) {
	c, err := v.language.builtIn(s)
	if why, ok := v.absent[s.Type]; ok {
		err = errors.New(why)
	}
	if err != nil {
		return nil, impl.Lacks("no built-in %v: %w", s, err)
	}
	text, entry := wrap(v.language, "hulp_check", s, c)
	kernels, err := v.build(fmt.Sprint(s), v.language.prelude(s.Type)+text, []device.Entry{entry})
	if err != nil {
		return nil, err
	}
	return &impl.Function{Call: until(ctx, kernels[0]), Subnormals: v.subnormals[s.Type], Close: kernels[0].Close}, nil
}

// until runs k for as long as ctx lasts. No driver can stop a kernel that has started.
func until(ctx context.Context, k device.Kernel) func(results, args []dtype.Slice) error {
	return func(results, args []dtype.Slice) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return k.Run(results, args)
	}
}
