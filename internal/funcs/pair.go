package funcs

import "github.com/halfulp/halfulp/internal/ir"

// pair is the unevaluated sum of two floats, F32 or F64, with about twice their precision.
// It is normalised if hi is that sum rounded.
type pair struct{ hi, lo ir.Value }

// twoSum returns a + b exactly.
func twoSum(a, b ir.Value) pair {
	sum := ir.Add(a, b)
	fromB := ir.Sub(sum, a)
	return pair{sum, ir.Add(ir.Sub(a, ir.Sub(sum, fromB)), ir.Sub(b, fromB))}
}

// fastTwoSum is twoSum for an a that is a multiple of the spacing at b,
// as it is if it is zero or the larger.
func fastTwoSum(a, b ir.Value) pair {
	sum := ir.Add(a, b)
	return pair{sum, ir.Add(ir.Sub(a, sum), b)}
}

// twoProduct returns a·b, exactly unless it is near underflow.
func twoProduct(a, b ir.Value) pair {
	product := ir.Mul(a, b)
	return pair{product, ir.FMA(a, b, ir.Neg(product))}
}

// fastTwoFMA returns a·b + c, where |a·b| is at most half of |c|.
func fastTwoFMA(a, b, c ir.Value) pair {
	sum := ir.FMA(a, b, c)
	return pair{sum, ir.FMA(a, b, ir.Sub(c, sum))}
}

func (p pair) normalised() pair { return fastTwoSum(p.hi, p.lo) }

func (p pair) rounded() ir.Value { return ir.Add(p.hi, p.lo) }

// times returns p·x, not normalised.
func (p pair) times(x ir.Value) pair {
	product := twoProduct(p.hi, x)
	return pair{product.hi, ir.FMA(p.lo, x, product.lo)}
}

// mul returns p·q, not normalised. It leaves out p.lo·q.lo.
func (p pair) mul(q pair) pair {
	product := p.times(q.hi)
	return pair{product.hi, ir.FMA(p.hi, q.lo, product.lo)}
}

func (p pair) flipSign(sign ir.Value) pair { return pair{flipSign(p.hi, sign), flipSign(p.lo, sign)} }

// single is x as a pair.
func single(x ir.Value) pair { return pair{x, x.Const(0)} }

func rarePair(cond ir.Value, rare, common pair) pair {
	merged := ir.RareAll(cond, []ir.Value{rare.hi, rare.lo}, []ir.Value{common.hi, common.lo})
	return pair{merged[0], merged[1]}
}

// roundedWithin rounds p, and says whether a value within the relative error of it
// could round otherwise.
func (p pair) roundedWithin(relative float64) (rounded, unsure ir.Value) {
	inner := ir.Add(p.hi, ir.FMA(p.hi, -relative, p.lo))
	return inner, ir.Ne(inner, ir.Add(p.hi, ir.FMA(p.hi, relative, p.lo)))
}

// scale returns p·2^k for a normalised p of moderate size and any k that func scale takes.
// Its hi is the whole rounded once, even if that is subnormal.
func (p pair) scale(k ir.Value) pair {
	t := p.hi.Type()
	hi := scale(p.hi, k)

	// In units of the least normal number, adding 1 brings the subnormals' spacing.
	sign := signOf(p.hi)
	size := p.flipSign(sign)
	inUnits := ir.Sub(k, t.MinExp())
	sum := twoSum(hi.Const(1), scale(size.hi, inUnits))
	rest := twoSum(sum.lo, scale(size.lo, inUnits))
	subnormal := ir.Mul(ir.Sub(ir.Add(sum.hi, toOdd(rest.hi, rest.lo)), 1), minNormal(t))

	return pair{ir.Select(ir.Le(ir.Abs(hi), minNormal(t)), flipSign(subnormal, sign), hi), scale(p.lo, k)}
}
