package funcs

import (
	"math"

	"github.com/halfulp/halfulp/internal/ir"
)

func init() {
	const perRadian, perDegree = 0x1.ca5dc1a63c1f8p+5, 0x1.1df46a2529d39p-6 // 180/π and π/180 as F64
	define(
		&Func{
			Name: "degrees", GoName: "Degrees", Doc: "converts x from radians to degrees: it sets dst to x * 180/π",
			method: changeOfUnit(perRadian, 180/math.Pi-perRadian),
		},
		&Func{
			Name: "radians", GoName: "Radians", Doc: "converts x from degrees to radians: it sets dst to x * π/180",
			method: changeOfUnit(perDegree, math.Pi/180-perDegree),
		},
	)
}

// changeOfUnit multiplies by hi + lo. Below High one product does: both factors lie so near an
// F32 and an F64 that they add at most 0.32 ULP to its rounding. It also overflows just where
// it should, which is luck that the oracle's landmarks test.
func changeOfUnit(hi, lo float64) algorithms[ir.Value] {
	product := func(x ir.Value) ir.Value { return ir.Mul(x, hi) }
	return algorithms[ir.Value]{
		default32: product,
		default64: product,
		pair64: func(x ir.Value) pair {
			factor := pair{x.Const(hi), x.Const(lo)}
			frac, exp := fractionAndExponent(x)
			extreme := selectPair(hasExponent(x), factor.times(frac).normalised().scale(exp), single(x))
			return rarePair(ir.Or(ir.Lt(ir.Abs(x), 0x1p-900), beyond(x, 0x1p900)), extreme, factor.times(x).normalised())
		},
	}
}
