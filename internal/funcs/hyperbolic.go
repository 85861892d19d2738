package funcs

import (
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir"
)

// With m = e^|x| - 1, sinh is (m + m/(m+1))/2 and cosh is (m+1 + 1/(m+1))/2.
// With m = e^(-2|x|) - 1, tanh is -m/(m+2). Nothing cancels, so in two parts each is
// within half an ULP plus the kernel's relative error, which tanh magnifies by under 2.

func init() {
	define(
		&Func{
			Name: "sinh", GoName: "Sinh", Doc: "sets dst to the hyperbolic sine of x",
			method: fromExpm1{sinhPlain, sinhInParts, func(x ir.Value) pair { return halfExpOfAbs(x).flipSign(signOf(x)) }}.algorithms(),
		},
		&Func{
			Name: "cosh", GoName: "Cosh", Doc: "sets dst to the hyperbolic cosine of x",
			method: fromExpm1{coshPlain, coshInParts, halfExpOfAbs}.algorithms(),
		},
		&Func{
			Name: "tanh", GoName: "Tanh", Doc: "sets dst to the hyperbolic tangent of x, which is ±1 at ±Inf",
			method: algorithms[ir.Value]{
				fast32: tanhFast, default32: tanhByPieces,
				wide32: func(x ir.Value) (y, unusual ir.Value) {
					return tanhPlain(x, expm1ForF32), x.Builder().ConstBits(dtype.Bool, 0)
				},
				wideError: expm1ForF32Error, wideNormal: true,
				fast64:    tanhFast,
				default64: func(x ir.Value) ir.Value { return tanhInParts(x, expm1ByEighths).hi },
				pair64:    func(x ir.Value) pair { return tanhInParts(x, expm1Precise) },
			},
		},
	)
}

// halfExpOfAbs returns e^|x|/2, which overflows later than e^|x|.
func halfExpOfAbs(x ir.Value) pair {
	e := expOfPair(single(ir.Min(baseE.farLimit(x), ir.Abs(x))))
	return scaleNormal(e.mantissa, ir.Sub(e.steps.octaves(), 1))
}

func sinhPlain(x ir.Value, kernel plainKernel) ir.Value {
	m := kernel(ir.Abs(x))
	return ir.Mul(ir.Add(m, ir.Div(m, ir.Add(m, 1))), withSignOf(x.Const(0.5), x))
}

func sinhInParts(x ir.Value, kernel pairKernel) pair {
	m := kernel(ir.Abs(x)).normalised()
	return m.addSmaller(m.div(onePlusPair(m))).normalised().shifted(withSignOf(x.Const(0.5), x))
}

func coshPlain(x ir.Value, kernel plainKernel) ir.Value {
	half := ir.FMA(kernel(ir.Abs(x)), 0.5, 0.5)
	return ir.Add(half, ir.Div(0.25, half))
}

func coshInParts(x ir.Value, kernel pairKernel) pair {
	e := onePlusPair(kernel(ir.Abs(x)).normalised())
	return e.addSmaller(single(x.Const(1)).div(e)).normalised().shifted(x.Const(0.5))
}

// onePlusPair returns 1 + m, for an m below e^expm1Limit, where the spacing is at most 1.
func onePlusPair(m pair) pair {
	sum := fastTwoSum(m.hi.Const(1), m.hi)
	return pair{sum.hi, ir.Add(sum.lo, m.lo)}
}

// tanhExponent returns -2|x|, limited to where tanh has long rounded to 1.
func tanhExponent(x ir.Value) ir.Value { return ir.Mul(ir.Min(byType(x, 10.0, 22.0), ir.Abs(x)), -2) }

func tanhPlain(x ir.Value, kernel plainKernel) ir.Value {
	m := kernel(tanhExponent(x))
	return withSignOf(ir.Div(m, ir.Add(m, 2)), x)
}

func tanhFast(x ir.Value) ir.Value { return tanhPlain(x, expm1Fast) }

func tanhInParts(x ir.Value, kernel pairKernel) pair {
	m := kernel(tanhExponent(x)).normalised()
	sum := fastTwoSum(x.Const(2), m.hi)
	y := m.div(pair{sum.hi, ir.Add(sum.lo, m.lo)}).normalised()
	return pair{withSignOf(y.hi, x), flipSign(ir.Neg(y.lo), signOf(x))}
}

// tanhByPieces works in F32, with a polynomial for each half binade of 2 + 3.3·|x|.
func tanhByPieces(x ir.Value) ir.Value {
	const roundsToOne = 9.08
	size := ir.Min(roundsToOne, ir.Abs(x))
	piece := ir.Shr(ir.Bits(ir.FMA(size, 3.3, 2)), dtype.F32.FractionBits()-1)
	d, terms := ir.Sub(size, ir.Lookup(tanhOrigins, piece)), tanhPieces.lookup(piece)
	// Only the first piece's constant term exceeds |x|, which takes its place and is added last.
	terms[0] = ir.Min(terms[0], size)
	sum := terms[len(terms)-1]
	for i := len(terms) - 2; i >= 0; i-- {
		sum = ir.FMA(sum, d, terms[i])
	}
	return keepingSignOf(x, sum)
}
