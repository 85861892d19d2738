package funcs

import (
	"math"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir"
)

// Default reduces x by right angles to a remainder in two parts, and evaluates both its sine
// and its cosine; Fast keeps one part, and reduces sin and cos by π so as to need only the sine.
// Large arguments take Default's polynomials in both tiers, after the reduction of farAngle.

func init() {
	sin := circular(angle.sin, fineAngle.sin, sinByHalfTurns)
	cos := circular(angle.cos, fineAngle.cos, cosByHalfTurns)
	tan := circular(angle.tan, fineAngle.tan, tanByRatio)
	sin.pair64, tan.pair64 = keepingZeros(sin.pair64), keepingZeros(tan.pair64)
	tan.default32, tan.default64 = oddFunction(tan.default32), oddFunction(tan.default64)
	const doc = " of x radians, however large; an infinite x gives NaN"
	const mayOvershoot = ". A Fast result may lie just beyond ±1"
	define(
		&Func{Name: "sin", GoName: "Sin", Doc: "sets dst to the sine" + doc + mayOvershoot, method: sin},
		&Func{Name: "cos", GoName: "Cos", Doc: "sets dst to the cosine" + doc + mayOvershoot, method: cos},
		&Func{Name: "tan", GoName: "Tan", Doc: "sets dst to the tangent" + doc, method: tan},
		&Func{
			Name: "sincos", GoName: "Sincos", Doc: "sets sin and cos to the sine and cosine of x radians, with the bits that Sin and Cos give" + mayOvershoot,
			Results: reals("sin", "cos"), method: sineAndCosine{sin, cos},
		},
	)
}

// circular assembles a function of radians from its three forms. plain works in one part.
func circular(standard func(angle) ir.Value, precise func(fineAngle) pair, plain func(ir.Value, *plainFits) ir.Value) algorithms[ir.Value] {
	orFar := func(x, near ir.Value) ir.Value { return ir.Rare(isFarAngle(x), standard(farAngle(x)), near) }
	fast := func(x ir.Value) ir.Value { return orFar(x, plain(x, byType(x, &trigFast32, &trigFast64))) }
	accurate := func(x ir.Value) ir.Value { return orFar(x, standard(nearAngle(x))) }
	return algorithms[ir.Value]{
		fast32: fast, default32: accurate,
		wide32:    func(x ir.Value) (y, unusual ir.Value) { return plain(x, &trigWide), isFarAngle(x) },
		wideError: 0x1p-43, wideNormal: true,
		fast64: fast, default64: accurate,
		pair64: func(x ir.Value) pair { return precise(anyAngle(x).refined()) },
	}
}

// oddFunction extends f, which is given |x|, to negative x.
func oddFunction(f func(ir.Value) ir.Value) func(ir.Value) ir.Value {
	return func(x ir.Value) ir.Value { return flipSign(f(ir.Abs(x)), signOf(x)) }
}

func keepingZeros(f func(ir.Value) pair) func(ir.Value) pair {
	return func(x ir.Value) pair {
		y := f(x)
		return pair{ir.Select(ir.Eq(x, 0), x, y.hi), y.lo}
	}
}

// sineAndCosine builds both functions in full. The passes merge what they have in common.
type sineAndCosine struct {
	algorithms[ir.Value]
	cos algorithms[ir.Value]
}

func (s sineAndCosine) Build(t dtype.Type, tier Tier, args []ir.Value) []ir.Value {
	return append(s.algorithms.Build(t, tier, args), s.cos.Build(t, tier, args)...)
}

// The sines and cosines of 0 to 3 right angles. Adding a negative zero changes no number.
var (
	minusZero     = math.Copysign(0, -1)
	rightSines    = []float64{minusZero, 1, 0, -1}
	rightCosines  = []float64{1, 0, -1, 0}
	rightAngles32 = tableParts{table32(rightSines...), table32(rightCosines...)}
	rightAngles64 = tableParts{table64(rightSines...), table64(rightCosines...)}
)

// whole returns the sine and cosine of the right angles. Multiplying by them is cheaper
// than choosing a polynomial and a sign, and as exact.
func (a angle) whole() (sin, cos ir.Value) {
	both := byType(a.index, rightAngles32, rightAngles64).lookup(a.index)
	return both[0], both[1]
}

// rest returns the sine and cosine of r. Before their last rounding, the sine errs by four
// roundings of a term of at most 0.08, and the cosine by one of 0.3: each about 0.3 ULP.
func (a angle) rest() (sin, cos ir.Value) {
	r, lo := a.r.hi, a.r.lo
	z := ir.Mul(r, r)
	cube := ir.Mul(r, z)
	small := ir.Mul(r, ir.FMA(cube, byType(r, cosDefault32, cosDefault64).at(z), ir.Neg(lo)))
	cosLess1 := ir.FMA(ir.Mul(r, -0.5), r, small)

	// Subtracting keeps the sign of a zero.
	shortfall := ir.FMA(ir.Neg(cube), byType(r, sinDefault32, sinDefault64).at(z), ir.FMA(ir.Neg(lo), cosLess1, ir.Neg(lo)))
	return ir.Sub(r, shortfall), ir.Add(cosLess1, 1)
}

func (a angle) sin() ir.Value {
	sinWhole, cosWhole := a.whole()
	sin, cos := a.rest()
	return ir.FMA(cosWhole, sin, ir.Mul(sinWhole, cos))
}

func (a angle) cos() ir.Value {
	sinWhole, cosWhole := a.whole()
	sin, cos := a.rest()
	return ir.FMA(cosWhole, cos, ir.Neg(ir.Mul(sinWhole, sin)))
}

// parity returns a sign bit that is set if index is odd.
func parity(index ir.Value) ir.Value { return ir.Shl(index, index.Type().Bits()-1) }

// tan divides two polynomials, each a pair: upside down, and negated, after an odd number of right
// angles. Only the numerator's cubic term, at most 0.09 of it, has roundings that count: 0.3 ULP.
func (a angle) tan() ir.Value {
	r := a.r.hi
	p, q := byType(r, tanDefault32Above, tanDefault64Above), byType(r, tanDefault32Below, tanDefault64Below)
	z := twoProduct(r, r)
	head := fastTwoFMA(z.hi, r.Const(q[0]), r.Const(1))

	// The second part of r turns the vector (below, above) through a tiny angle.
	above := fastTwoSum(r, ir.FMA(ir.Mul(r, z.hi), p.at(z.hi), ir.Mul(a.r.lo, head.hi)))
	tail := ir.FMA(ir.Neg(a.r.lo), above.hi, ir.FMA(z.lo, q[0], head.lo))
	below := fastTwoSum(head.hi, ir.FMA(ir.Mul(z.hi, z.hi), polynomial(q[1:]).at(z.hi), tail))

	sign := parity(a.index)
	odd := ir.Lt(sign, 0)
	above, below = selectPair(odd, below, above), selectPair(odd, above, below)
	reciprocal := ir.Div(1, below.hi)
	quotient := ir.Mul(above.hi, reciprocal)
	rest := ir.FMA(ir.Neg(quotient), below.lo, ir.Add(ir.FMA(ir.Neg(quotient), below.hi, above.hi), above.lo))
	return flipSign(ir.FMA(rest, reciprocal, quotient), sign)
}

// plainFits sets the precision of the forms that work in one part.
type plainFits struct {
	parts                   int // of π/2
	sin, tanAbove, tanBelow polynomial
}

var (
	trigFast32 = plainFits{3, sinFast32, tanFast32Above, tanFast32Below}
	trigFast64 = plainFits{3, sinFast64, tanFast64Above, tanFast64Below}
	trigWide   = plainFits{2, sinWide, tanWideAbove, tanWideBelow}
)

// plusCubic returns r + r³·q(r²) for a q that starts negative. Adding 0 to the cube
// makes it +0 for either zero, so that the sum has the sign of r.
func plusCubic(r ir.Value, q polynomial) ir.Value {
	z := ir.Mul(r, r)
	return ir.FMA(ir.FMA(r, z, 0), q.at(z), r)
}

func sinByHalfTurns(x ir.Value, fits *plainFits) ir.Value {
	sum := ir.FMA(x, 1/math.Pi, rounder(x))
	r := lessMultiples(x, ir.Sub(sum, rounder(x)), 2, fits.parts)
	return flipSign(plusCubic(r, fits.sin), parity(ir.Bits(sum)))
}

// cosByHalfTurns takes the sine of |x| + π/2.
func cosByHalfTurns(x ir.Value, fits *plainFits) ir.Value {
	x = ir.Abs(x)
	sum := ir.Add(ir.FMA(x, 1/math.Pi, 0.5), rounder(x))
	r := lessMultiples(x, ir.Sub(ir.Sub(sum, rounder(x)), 0.5), 2, fits.parts)
	return flipSign(plusCubic(r, fits.sin), parity(ir.Bits(sum)))
}

func tanByRatio(x ir.Value, fits *plainFits) ir.Value {
	sum := ir.FMA(x, 2/math.Pi, rounder(x))
	r := lessMultiples(x, ir.Sub(sum, rounder(x)), 1, fits.parts)
	above, below := plusCubic(r, fits.tanAbove), onePlus(ir.Mul(r, r), fits.tanBelow)
	sign := parity(ir.Bits(sum))
	odd := ir.Lt(sign, 0)
	return flipSign(ir.Div(ir.Select(odd, below, above), ir.Select(odd, above, below)), sign)
}
