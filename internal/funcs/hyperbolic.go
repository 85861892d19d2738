package funcs

import "github.com/halfulp/halfulp/internal/ir"

// With m = e^|x| - 1, sinh is (m + m/(m+1))/2 and cosh is (m+1 + 1/(m+1))/2.
// Nothing cancels, so in two parts each is within half an ULP plus the kernel's relative error.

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
