package funcs

import "github.com/halfulp/halfulp/internal/ir"

// The inverse hyperbolic functions are logarithms of algebraic expressions. Those are formed
// in pairs, to well beyond the precision of logOfSum, which leaves little but the last
// rounding: 0.52 ULP in F32 and 0.501 in F64. In F64, single floats are enough for F32 results.

func init() {
	define(
		&Func{
			Name: "asinh", GoName: "Asinh", Doc: "sets dst to the inverse hyperbolic sine of x",
			method: inverseHyperbolic(asinhPair, asinhWide32),
		},
		&Func{
			Name: "acosh", GoName: "Acosh", Doc: "sets dst to the inverse hyperbolic cosine of x, which is NaN below 1",
			method: inverseHyperbolic(acoshPair, acoshWide32),
		},
		&Func{
			Name: "atanh", GoName: "Atanh",
			Doc:    "sets dst to the inverse hyperbolic tangent of x, which is infinite at ±1 and NaN beyond",
			method: inverseHyperbolic(atanhPair, atanhWide32),
		},
	)
}

func inverseHyperbolic(precise func(ir.Value) pair, wide func(ir.Value) (y, unusual ir.Value)) algorithms[ir.Value] {
	return algorithms[ir.Value]{
		default32: func(x ir.Value) ir.Value { return precise(x).hi },
		wide32:    wide, wideError: seriesWideError, wideNormal: true,
		pair64: precise,
	}
}

// From squareLimit on, x² nears overflow in F32, and x + √(x² ± 1) is 2x to 120 bits.
const squareLimit = 0x1p60

// logOfTwice returns ln 2x for a large x, even if 2x overflows. Infinity and NaN stay so.
func logOfTwice(x ir.Value) pair {
	y := logPair(ir.Add(ir.Bits(x), uint64(1)<<x.Type().FractionBits())).normalised()
	return pair{ir.Select(ir.Lt(x, inf), y.hi, x), y.lo}
}

// asinhPair is ln(a + √(a² + 1)) for a = |x|.
func asinhPair(x ir.Value) pair {
	a := ir.Abs(x)
	root := twoProduct(a, a).plus(a.Const(1)).sqrt()
	y := logOfSum(fastTwoSum(root.hi, a), root.lo)
	return rarePair(beyond(x, squareLimit), logOfTwice(a), y).flipSign(signOf(x))
}

func asinhWide32(x ir.Value) (y, unusual ir.Value) {
	a, square := ir.Abs(x), ir.Mul(x, x)
	y = log1pWide(ir.Add(a, ir.Div(square, ir.Add(ir.Sqrt(ir.Add(square, 1)), 1))))
	return flipSign(y, signOf(x)), beyond(x, 0x1p128)
}

// acoshPair is ln(x + √(x² - 1)). At 1 itself the root's second part would be 0/0.
func acoshPair(x ir.Value) pair {
	root := twoProduct(x, x).plus(x.Const(-1)).normalised().sqrt()
	y := logOfSum(fastTwoSum(x, root.hi), root.lo)
	edge := selectPair(ir.Gt(x, 1), logOfTwice(x), single(ir.Select(ir.Eq(x, 1), x.Const(0), nan)))
	return rarePair(notFromUntil(x, 1+byType(x, 0x1p-23, 0x1p-52), squareLimit), edge, y)
}

func acoshWide32(x ir.Value) (y, unusual ir.Value) {
	return log1pWide(ir.Add(ir.Sub(x, 1), ir.Sqrt(ir.FMA(x, x, -1)))), notFromUntil(x, 1, 0x1p128)
}

// atanhPair is ln(1 + 2a/(1 - a))/2 for a = |x|.
func atanhPair(x ir.Value) pair {
	a := ir.Abs(x)
	y := log1pOfPair(single(ir.Add(a, a)).div(fastTwoSum(a.Const(1), ir.Neg(a)))).shifted(a.Const(0.5))
	y.hi = ir.Rare(atanhUnusual(x), ir.Select(ir.Eq(a, 1), a.Const(inf), nan), y.hi)
	return y.flipSign(signOf(x))
}

func atanhWide32(x ir.Value) (y, unusual ir.Value) {
	a := ir.Abs(x)
	return flipSign(ir.Mul(log1pWide(ir.Div(ir.Add(a, a), ir.Sub(1, a))), 0.5), signOf(x)), atanhUnusual(x)
}

func atanhUnusual(x ir.Value) ir.Value { return beyond(x, 1-byType(x, 0x1p-24, 0x1p-53)) }
