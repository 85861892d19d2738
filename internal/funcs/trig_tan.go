package funcs

import "github.com/halfulp/halfulp/internal/ir"

// The tangents of 0 to 3 eighths of a turn, as a rise and a run.
var (
	eighthRises = []float64{minusZero, 1, 1, -1}
	eighthRuns  = []float64{1, 1, 0, 1}
	eighths32   = tableParts{table32(eighthRises...), table32(eighthRuns...)}
	eighths64   = tableParts{table64(eighthRises...), table64(eighthRuns...)}
)

// tanDefault reduces x by eighths of a turn, so that t = tan r is little more than r, and
// tan x = (rise + run·t)/(run - rise·t). It corrects a rough quotient by its remainder, whose
// factors are exact because the quotient is cut short. All that counts is the error of t: under
// 0.4 ULP, from five roundings of its cubic term, the fit, and taking its slope to be 1 across r.lo.
func tanDefault(x ir.Value) ir.Value {
	a := nearAngle(x, 0.5)
	slope := byType(x, eighths32, eighths64).lookup(a.index)
	rise, run, r := slope[0], slope[1], a.r.hi
	z := ir.Mul(r, r)
	shortfall := a.shortfall(ir.Mul(z, byType(x, tanOctant32, tanOctant64).at(z)))
	t := ir.Sub(r, shortfall)

	reciprocal := ir.Div(1, ir.FMA(ir.Neg(rise), t, run))
	quotient := ir.FromBits(ir.And(ir.Bits(ir.Mul(ir.FMA(run, t, rise), reciprocal)), -16))
	perTangent := ir.FMA(quotient, rise, run)
	excess := ir.FMA(perTangent, shortfall, ir.FMA(ir.Neg(perTangent), r, ir.FMA(quotient, run, ir.Neg(rise))))
	return orFar(x, angle.tan, ir.FMA(ir.Neg(excess), reciprocal, quotient))
}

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
