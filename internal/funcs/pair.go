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

func (p pair) neg() pair { return pair{ir.Neg(p.hi), ir.Neg(p.lo)} }

// plus returns p + x, not normalised.
func (p pair) plus(x ir.Value) pair {
	sum := twoSum(p.hi, x)
	return pair{sum.hi, ir.Add(sum.lo, p.lo)}
}

// add returns p + q, not normalised. Its error is relative to the larger of them.
func (p pair) add(q pair) pair {
	sum := twoSum(p.hi, q.hi)
	return pair{sum.hi, ir.Add(sum.lo, ir.Add(p.lo, q.lo))}
}

// addSmaller is add where fastTwoSum may take p.hi and q.hi.
func (p pair) addSmaller(q pair) pair {
	sum := fastTwoSum(p.hi, q.hi)
	return pair{sum.hi, ir.Add(sum.lo, ir.Add(p.lo, q.lo))}
}

// shifted returns p times a power of two, exactly.
func (p pair) shifted(power ir.Value) pair { return pair{ir.Mul(p.hi, power), ir.Mul(p.lo, power)} }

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

// div returns p/q, not normalised, with one division. q is normalised or nearly so,
// and its reciprocal is a normal number.
func (p pair) div(q pair) pair {
	reciprocal := ir.Div(1, q.hi)
	quotient := ir.Mul(p.hi, reciprocal)
	rest := ir.FMA(ir.Neg(quotient), q.lo, ir.Add(ir.FMA(ir.Neg(quotient), q.hi, p.hi), p.lo))
	return pair{quotient, ir.Mul(rest, reciprocal)}
}

// sqrt returns the root of a positive p that is normalised or nearly so.
func (p pair) sqrt() pair {
	root := ir.Sqrt(p.hi)
	return pair{root, ir.Div(ir.Add(ir.FMA(ir.Neg(root), root, p.hi), p.lo), ir.Add(root, root))}
}

func (p pair) flipSign(sign ir.Value) pair { return pair{flipSign(p.hi, sign), flipSign(p.lo, sign)} }

// single is x as a pair.
func single(x ir.Value) pair { return pair{x, x.Const(0)} }

func selectPair(cond ir.Value, a, b pair) pair {
	return pair{ir.Select(cond, a.hi, b.hi), ir.Select(cond, a.lo, b.lo)}
}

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
