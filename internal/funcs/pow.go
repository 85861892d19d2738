package funcs

import "github.com/halfulp/halfulp/internal/ir"

// x^y is e^(y·ln x). The exponent is as large as 104 in F32 and 745 in F64, and its
// absolute error becomes the result's relative one, so the logarithm is a pair.

func init() {
	fast, standard := power(powFastKernel, Fast), power(powDefaultKernel, Default)
	define(&Func{Name: "pow", GoName: "Pow", Doc: "sets dst to x**y", Args: reals("x", "y"), method: algorithms[xy]{
		fast32: fast, default32: standard,
		wide32: powWide32, wideError: 0x1p-38,
		fast64: fast, default64: standard,
		pair64: powPair64, settle: powSettle,
	}})
}

// powKernel returns x^y and y·ln x, for a positive x given by its encoding.
type powKernel func(xBits, y ir.Value) (power scaled, exponent ir.Value)

func powDefaultKernel(xBits, y ir.Value) (scaled, ir.Value) {
	return expOfProduct(y, logPair(xBits).normalised())
}

func powFastKernel(xBits, y ir.Value) (scaled, ir.Value) {
	l := logPairBy(xBits, byType(y, logCellFast32, logCell64)).normalised()
	exponent := ir.Mul(y, l.hi)
	s, octave := baseE.steps(exponent, 0), ln2Short.in(y)
	r := ir.Add(ir.FMA(y, l.hi, ir.Mul(s.count, -octave[0])), ir.FMA(y, l.lo, ir.Mul(s.count, -octave[1])))
	return scaled{expOctave(r), s}, exponent
}

// power extends a kernel to every input.
func power(kernel powKernel, tier Tier) func(xy) ir.Value {
	return func(a xy) ir.Value {
		common, exponent := kernel(ir.Bits(a.x), a.y)
		unusual := ir.Or(notPositiveNormal(a.x), baseE.nearLimits(exponent))
		unscaled, exponent := kernel(normalBits(ir.Abs(a.x)), a.y)
		size := baseE.anyRange(exponent, unscaled)
		if tier != Fast {
			size = settleOverflow(a, exponent, size)
		}
		return ir.Rare(unusual, powSpecial(a, size), common.normal())
	}
}

// settleOverflow makes size, which approximates |x|^y = e^exponent, infinite exactly where
// correct rounding does. The threshold has an odd part that is no power, so there is no tie;
// counting the pairs, the nearest should miss it by some 2^-55 in F32 and 2^-116 in F64.
func settleOverflow(a xy, exponent, size ir.Value) ir.Value {
	near := ir.Lt(ir.Abs(ir.Sub(exponent, lnOverflow.in(size)[0])), 0x1p-12)
	room := mulAdd(3, logParts(ir.Abs(a.x)), expansion{ir.Neg(a.y)}, lnOverflow.expansion(size))
	largest := size.Type().InfBits() - 1
	return ir.Rare(near, ir.Select(ir.Gt(ir.Add(room[0], room[1]), 0), ir.Min(size, largest), inf), size)
}

// powSign returns the sign bit of x^y: that of x, if y is an odd whole number.
func powSign(a xy) ir.Value {
	half := ir.Mul(a.y, 0.5)
	isOdd := ir.And(ir.Eq(ir.Floor(a.y), a.y), ir.Ne(ir.Floor(half), half))
	return ir.Select(isOdd, signOf(a.x), 0)
}

// powSpecial returns x^y as C defines it, given |x|^y for finite x and y with x nonzero.
func powSpecial(a xy, size ir.Value) ir.Value {
	x, y, absX := a.x, a.y, ir.Abs(a.x)
	limit := ir.Select(ir.Xor(ir.Lt(absX, 1), ir.Lt(y, 0)), x.Const(0), inf)
	ordinary := ir.And(ir.And(ir.Gt(absX, 0), isFinite(x)), isFinite(y))
	size = ir.Select(ir.Eq(absX, 1), 1, ir.Select(ordinary, size, limit))

	complexRoot := ir.And(ir.And(ir.Lt(x, 0), isFinite(x)), ir.Ne(ir.Floor(y), y))
	undefined := ir.Or(complexRoot, ir.Or(isNaN(x), isNaN(y)))
	result := ir.Select(undefined, nan, flipSign(size, powSign(a)))
	return ir.Select(ir.Or(ir.Eq(x, 1), ir.Eq(y, 0)), 1, result)
}

func powWide32(a xy) (y, unusual ir.Value) {
	y, unusual = baseE.wide32(ir.Mul(a.y, logWideBy(a.x, logWider)))
	return y, ir.Or(notPositiveNormal(a.x), unusual)
}

func powPair64(a xy) pair {
	exponent := logFinePair(ir.Bits(a.x)).times(a.y)
	unusual := ir.Or(notPositiveNormal(a.x), baseE.nearLimits(exponent.hi))
	common := baseE.expPair(exponent).normal()

	exponent = logFinePair(normalBits(ir.Abs(a.x))).times(a.y)
	e := baseE.expPair(exponent)
	size := baseE.anyRangePair(exponent.hi, e.mantissa.normalised(), e.steps)
	return rarePair(unusual, pair{powSpecial(a, settleOverflow(a, exponent.hi, size.hi)), flipSign(size.lo, powSign(a))}, common)
}

// powSettle works to about 2^-122. Between F32 arguments, x^y can only be a tie if y is
// a multiple of 1/128: x is a power of two, or at most an eighth power of an odd number.
func powSettle(a xy, near pair) pair {
	x := ir.Abs(a.x)
	e := baseE.expParts(mulAdd(3, logParts(x), expansion{a.y}, nil))
	in128ths := ir.Mul(a.y, 128)
	size := e.mantissa().snapped(ir.Eq(ir.Floor(in128ths), in128ths)).pair()
	factor := flipSign(powerOfTwo(e.steps.octaves()), signOf(near.hi))
	return size.shifted(factor)
}
