package main

import (
	"errors"

	"github.com/halfulp/halfulp/internal/device"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/expr"
	"github.com/halfulp/halfulp/internal/grid"
	"github.com/halfulp/halfulp/internal/ir/passes"
	"github.com/halfulp/halfulp/internal/launch"
	"github.com/halfulp/halfulp/internal/rows"
	"github.com/halfulp/halfulp/internal/values"
)

// computeElements streams the values through the device, so they need not fit in its memory.
func computeElements(dev device.Device, p expr.Program, call kernelCall) (values.Array, error) {
	kernel, err := dev.Compile(passes.Broadcast(p.Lanes, call.uniform))
	if err != nil {
		return values.Array{}, err
	}
	result := values.Array{Data: dtype.Make(p.Type(), call.length), Shape: call.shape}
	err = kernel.Run([]dtype.Slice{result.Data}, call.args)
	return result, errors.Join(err, kernel.Close())
}

// computeRows works along the last axis, which a reduced result lacks.
func computeRows(dev device.Engine, p expr.Program, call kernelCall) (values.Array, error) {
	outer, count, columns := call.rows()
	result, strides := values.Array{Data: dtype.Make(p.Type(), call.length), Shape: call.shape}, []int{columns, 1}
	if p.Reduces {
		result, strides = values.Array{Data: dtype.Make(p.Type(), count), Shape: outer}, []int{1, 0}
	}
	runner, staging := &launch.Runner{Engine: dev}, launch.Staging{Engine: dev}
	c := launch.Call{Routine: runner.Prepare(p.Program), Shape: []int{count, columns}}
	c.Outputs = []grid.Operand{{Buffer: staging.Output(result.Data), Strides: strides}}
	for i, arg := range call.args {
		strides := []int{columns, 1}
		if arg.Len == 1 {
			strides = []int{0, 0}
		} else if p.Roles[i] == rows.PerRow {
			strides[1] = 0
		}
		c.Inputs = append(c.Inputs, grid.Operand{Buffer: staging.Input(arg), Strides: strides})
	}
	return result, errors.Join(staging.Finish(runner, c), c.Routine.Close())
}
