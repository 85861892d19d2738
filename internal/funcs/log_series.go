package funcs

import "github.com/halfulp/halfulp/internal/ir"

// atanhSeries is a logarithm, in some base, as a series in s = (m-1)/(m+1):
// log m = s·(slope + z·q(z)), with z = s². It needs one division and no table.
type atanhSeries struct {
	slope constant
	// octave is what a unit of logArgument.count adds, with a first part whose
	// multiples are exact.
	octave *constant

	q32, q64 polynomial
	wide     polynomial // in F64, for F32 results
}

// logArgument is 2^±count · (1 + f), with f exact.
type logArgument struct {
	count, f ir.Value
	divisor  ir.Value // 2 + f, rounded
}

// seriesWideError bounds the relative error of atanhSeries.quick with its wide polynomial.
const seriesWideError = 0x1p-40

// withOctaves returns a·b plus count octaves.
func (l *atanhSeries) withOctaves(count, a, b ir.Value) ir.Value {
	parts := l.octave.in(count)
	return ir.FMA(count, parts[0]+parts[1], ir.Mul(a, b))
}

// quick adds under 3.5 ULP to the error of the fit: four roundings, and that of the slope.
func (l *atanhSeries) quick(a logArgument, q polynomial) ir.Value {
	s := ir.Div(a.f, a.divisor)
	return l.withOctaves(a.count, s, ir.FMA(ir.Mul(s, s), q.at(ir.Mul(s, s)), l.slope.in(s)[0]))
}

// accurate is within 0.8 ULP. The octaves and slope·s are summed exactly, and what the
// division lost is put back, so that only the last addition rounds anything above 1/70 of
// the result. The fit adds up to 0.15 ULP, and the small terms as much again.
func (l *atanhSeries) accurate(a logArgument) ir.Value {
	s := ir.Div(a.f, a.divisor)
	z, slope := ir.Mul(s, s), l.slope.in(s)

	sum := fastTwoFMA(s, s.Const(slope[0]), ir.Mul(a.count, l.octave.in(s)[0]))
	sum.lo = ir.FMA(a.count, l.octave.in(s)[1], sum.lo)

	// The division's remainder counts 1/(1+s) times, which is near 1 - s, in the natural logarithm.
	remainder := ir.FMA(ir.Neg(s), a.f, ir.FMA(s, -2, a.f))
	small := ir.FMA(remainder, ir.FMA(s, -slope[0]/2, slope[0]/2), sum.lo)
	return ir.Add(sum.hi, ir.FMA(s, ir.FMA(z, byType(s, l.q32, l.q64).at(z), slope[1]), small))
}
