package funcs

import "github.com/halfulp/halfulp/internal/ir"

// expOfPair returns e^x, for an x that is normalised or nearly so: within 2^-30 in F32, for
// |x| up to 200, and within expPairError in F64. The mantissa's lo may be 2^-9 of its hi,
// so normalise it before it divides, or meets another pair that is not normalised.
func expOfPair(x pair) scaledPair {
	if x.hi.Type().Size() == 8 {
		return baseE.expPair(x)
	}
	s, octave := baseE.steps(x.hi, 3), ln2Short.f32
	tail := s.less(ir.Add(x.lo, ir.Lookup(eighthTails32, s.index)), octave[1])
	r := fastTwoSum(s.less(x.hi, octave[0]), tail)
	// e^r = 1 + r.hi + small
	small := ir.FMA(ir.Mul(r.hi, r.hi), expEighth32.at(r.hi), r.lo)
	t := ir.Lookup(eighthPowers32, s.index)
	m := fastTwoFMA(t, r.hi, t)
	return scaledPair{pair{m.hi, ir.FMA(t, small, m.lo)}, s}
}
