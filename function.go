package halfulp

import (
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/funcs"
	"github.com/halfulp/halfulp/internal/ir"
)

// function holds the routines of one row of the table of functions.
type function [len(dtype.Floats)][len(funcs.Tiers)]lazyRoutine

func (f *function) call(name string, t dtype.Type, options []Option, operands ...operand) {
	tier, serial := combine(options)
	f[t-dtype.F16][tier].call(operands, serial, func() (*routine, error) {
		row, _ := funcs.Lookup(name) // the generator took the name from the table
		var names []string
		for _, list := range [][]funcs.Operand{row.Results, row.Args} {
			for _, o := range list {
				names = append(names, o.Name)
			}
		}
		return newRoutine(row.GoName, names, row.Program(t, tier))
	})
}

var conversions [len(dtype.Floats)][len(dtype.Floats)]lazyRoutine

// Convert sets dst to x, rounded once to the nearest value of its type, ties to even.
// A NaN stays a NaN.
func Convert[To, From Float](dst []To, x []From, options ...Option) {
	to, from := typeOf[To](), typeOf[From]()
	_, serial := combine(options)
	conversions[to-dtype.F16][from-dtype.F16].call([]operand{operandOf(dst), operandOf(x)}, serial, func() (*routine, error) {
		b := ir.NewBuilder()
		return newRoutine("Convert", []string{"dst", "x"}, b.Finish(funcs.Cast(b.Param(from), to)))
	})
}
