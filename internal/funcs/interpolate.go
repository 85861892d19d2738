package funcs

import (
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir"
)

// These two are defined by their formulas, not by a real value that those approximate.
func init() {
	define(
		&Func{
			Name: "mix", GoName: "Mix", Args: reals("x", "y", "a"), method: exact(mix),
			Doc: "sets dst to x + (y-x)*a, with each step rounded to the type. It extrapolates for a outside [0, 1]",
		},
		&Func{
			Name: "smoothstep", GoName: "Smoothstep", Args: reals("edge0", "edge1", "x"), method: exact(smoothstep),
			Doc: "sets dst to t*t*(3 - 2*t) for t = clamp((x-edge0)/(edge1-edge0), 0, 1), with each step rounded to the type. " +
				"That holds for edges in either order, and gives 0 where the quotient is NaN",
		},
	)
}

// roundedAs rounds a step of a formula to type t, and leaves it ready for the next.
func roundedAs(t dtype.Type, x ir.Value) ir.Value { return Widen(Cast(x, t)) }

func mix(t dtype.Type, args []ir.Value) []ir.Value {
	x, y, a := args[0], args[1], args[2]
	span := roundedAs(t, ir.Sub(y, x))
	return []ir.Value{ir.Add(x, roundedAs(t, ir.Mul(span, a)))}
}

func smoothstep(t dtype.Type, args []ir.Value) []ir.Value {
	edge0, edge1, x := args[0], args[1], args[2]
	share := roundedAs(t, ir.Div(roundedAs(t, ir.Sub(x, edge0)), roundedAs(t, ir.Sub(edge1, edge0))))
	share = ir.Min(ir.Max(share, 0), 1) // in this order, a NaN gives 0
	return []ir.Value{ir.Mul(roundedAs(t, ir.Mul(share, share)), roundedAs(t, ir.FMA(share, -2, 3)))}
}
