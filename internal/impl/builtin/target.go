package builtin

import (
	"errors"
	"fmt"
	"strings"

	"github.com/halfulp/halfulp/internal/device"
	"github.com/halfulp/halfulp/internal/device/drivers"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/impl"
)

// target is an open device, with the user's options for its compiler.
type target struct {
	compiler
	language    language
	description impl.Description
	// subnormals has each float type that the device computes in.
	subnormals map[dtype.Type]impl.Subnormals
	// absent says why each other type is missing.
	absent map[dtype.Type]string
}

// compiler builds source text and loads it on a device.
type compiler interface {
	Build(text string, entries []device.Entry) ([]device.Kernel, error)
	Close() error
}

// settings are what the user asks of a compiler.
type settings struct {
	options string
	include string // a folder to search for headers, or ""
}

// openTarget opens a device for the implementation that the command line calls what.
func openTarget(what, name string, s settings) (*target, error) {
	kind, index, err := drivers.Parse(name)
	if err != nil {
		return nil, err
	}
	if strings.ContainsRune(s.options, 0) {
		return nil, errors.New("the build options hold a zero byte")
	}
	switch kind {
	case "opencl":
		return openOpenCL(index, s)
	}
	return nil, fmt.Errorf("--impl %s needs a device with a compiler, such as --device opencl:0 or cuda:0: "+
		"on the %s, judge lib:libm.so.6 or go", what, kind)
}

func (t *target) Describe() impl.Description { return t.description }

// build is Build, with the compiler's whole log in an error.
func (t *target) build(what, text string, entries []device.Entry) ([]device.Kernel, error) {
	kernels, err := t.Build(text, entries)
	if refusal := (*device.BuildError)(nil); errors.As(err, &refusal) {
		err = fmt.Errorf("%w\n%s", err, strings.TrimSpace(refusal.Log))
	}
	if err != nil {
		return nil, fmt.Errorf("building %s: %w", what, err)
	}
	return kernels, nil
}

func declared(keeps bool) impl.Subnormals {
	if keeps {
		return impl.Kept
	}
	return impl.Flushed
}
