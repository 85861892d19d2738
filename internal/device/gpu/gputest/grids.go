package gputest

import (
	"errors"
	"slices"
	"testing"

	"github.com/halfulp/halfulp/internal/device"
	"github.com/halfulp/halfulp/internal/grid"
	"github.com/halfulp/halfulp/internal/launch"
	"github.com/halfulp/halfulp/internal/launch/launchtest"
	"github.com/halfulp/halfulp/internal/rows"
)

// GridKernels returns those that the samples need for dense rows of each length, to compile without a GPU.
func GridKernels(t testing.TB, samples []launchtest.Sample, lengths ...int) []*grid.Kernel {
	t.Helper()
	var r recorder
	runner := &launch.Runner{Engine: &r}
	for _, sample := range samples {
		for _, n := range lengths {
			b := rows.NewBuilder(rows.ClassOf(n))
			p := b.Finish(sample.Build(b)...)
			operand := func(varies bool) grid.Operand {
				if varies {
					return grid.Operand{Buffer: boundless{}, Strides: []int{n, 1}}
				}
				return grid.Operand{Buffer: boundless{}, Strides: []int{1, 0}}
			}
			var outputs, inputs []grid.Operand
			for _, id := range p.Lanes.Results[:p.Outputs] {
				outputs = append(outputs, operand(p.Varying()[id]))
			}
			for _, role := range p.Roles {
				if role.IsInput() {
					inputs = append(inputs, operand(role.Varies()))
				}
			}
			if err := runner.Prepare(p).Run([]int{3, n}, outputs, inputs); !errors.Is(err, errRecorded) {
				t.Fatalf("%s, %d columns: %v", sample.Name, n, err)
			}
		}
	}
	return r.kernels
}

var errRecorded = errors.New("the kernels are recorded")

type recorder struct {
	device.Engine
	kernels []*grid.Kernel
}

func (*recorder) Alignment() int                    { return 1 }
func (*recorder) Allocate(int) (grid.Buffer, error) { return boundless{}, nil }

func (r *recorder) CompileGrids(kernels []*grid.Kernel) ([]device.GridKernel, error) {
	r.kernels = slices.Concat(r.kernels, kernels)
	return nil, errRecorded
}

type boundless struct{}

func (boundless) Size() int   { return 1 << 30 }
func (boundless) Free() error { return nil }
