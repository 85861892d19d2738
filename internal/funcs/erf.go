package funcs

import (
	"math"
	"slices"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir"
)

func init() {
	define(&Func{Name: "erf", GoName: "Erf", Doc: "sets dst to the error function of x", method: algorithms[ir.Value]{
		fast32: erfFastIn32, default32: erfDefaultIn32, half: erfHalf,
		wide32: erfWide32, wideError: 0x1p-42,
		fast64:    func(x ir.Value) ir.Value { return erfFromNodes(x, 5, 3, 1, 0) },
		default64: func(x ir.Value) ir.Value { return erfFromNodes(x, 6, 4, 2, 0) },
		pair64:    erfPair64,
	}})
}

// erfHalf is one odd polynomial, up to where erf rounds to 1.
func erfHalf(t dtype.Type, _ Tier, x ir.Value) ir.Value {
	limit, q := erfLimitF16[0], erfF16
	if t == dtype.BF16 {
		limit, q = erfLimitBF16[0], erfBF16
	}
	x = clamped(x, -limit, limit)
	return ir.Mul(x, q.at(ir.Mul(x, x)))
}

// pieceAt evaluates, at d, the polynomial whose coefficients index picks from terms.
func pieceAt(terms tableParts, index, d ir.Value) ir.Value {
	sum := ir.Lookup(terms[len(terms)-1], index)
	for _, term := range slices.Backward(terms[:len(terms)-1]) {
		sum = ir.FMA(sum, d, ir.Lookup(term, index))
	}
	return sum
}

// erfPiece32 places |x| in one of eight pieces, exactly d from its centre. Past the last, erf rounds to 1.
func erfPiece32(x ir.Value) (index, d ir.Value) {
	perUnit, limit := erfLayout32[0], erfLayout32[1]
	a := ir.Min(limit, ir.Abs(x))
	index = ir.Bits(ir.FMA(a, perUnit, rounder(a)))
	return index, ir.Sub(a, ir.Lookup(erfCentres32, index))
}

func erfFastIn32(x ir.Value) ir.Value {
	index, d := erfPiece32(x)
	return flipSign(pieceAt(erfFast32, index, d), signOf(x))
}

var firstOfEight = table32(1, 0, 0, 0, 0, 0, 0, 0)

// erfDefaultIn32 adds a correction to an exact number: erf at the centre, or in the first piece x itself.
func erfDefaultIn32(x ir.Value) ir.Value {
	index, d := erfPiece32(x)
	head := ir.FMA(d, ir.Lookup(firstOfEight, index), ir.Lookup(erfDefault32[0], index))
	return flipSign(ir.FMA(pieceAt(erfDefault32[1:], index, d), d, head), signOf(x))
}

const erfNodesPerUnit = 64

var erfRestTable, erfSlopeTable = erfNodeTable(erfRests), erfNodeTable(erfSlopes)

func erfNodeTable(values []float64) *ir.Table {
	padded := make([]float64, 8*erfNodesPerUnit)
	copy(padded, values)
	return table64(padded...)
}

// erfFromNodes sums Taylor's series about the nearest node n, in F64. With d = |x| - n, the step is
// erf'(n)·d·(1 + p), and p is a polynomial in n·d and d². highest gives, for each power of d², the
// last power of n·d to keep.
//
// The tables leave out d + min(n, erfBend), which is exact, and within an eighth of erf. So the two
// entries and the two inner roundings should cost about 1/16 ULP each. Near 1/128, where the result is
// half of erf(n), two of them cost 1/8, which makes an estimated 0.9 in all.
func erfFromNodes(x ir.Value, highest ...int) ir.Value {
	a := ir.Min(float64(len(erfRests)-1)/erfNodesPerUnit, ir.Abs(x))
	sum := ir.Add(a, rounder(a)/erfNodesPerUnit)
	node := ir.Sub(sum, rounder(a)/erfNodesPerUnit)
	d := ir.Sub(a, node)

	cross, square := ir.Mul(node, d), ir.Mul(d, d)
	last := len(highest) - 1
	p := erfStepTerms(last, highest[last]).at(cross)
	for j := last - 1; j > 0; j-- {
		p = ir.FMA(p, square, erfStepTerms(j, highest[j]).at(cross))
	}
	p = ir.FMA(erfStepTerms(0, highest[0])[1:].at(cross), cross, ir.Mul(p, square))

	rest := ir.FMA(d, p, ir.Lookup(erfRestTable, ir.Bits(sum)))
	rest = ir.FMA(ir.Lookup(erfSlopeTable, ir.Bits(sum)), ir.FMA(d, p, d), rest)
	return flipSign(ir.Add(ir.Add(d, ir.Min(erfBend[0], node)), rest), signOf(x))
}

// erfStepTerms gives the factor of v^j, in powers of u, in the integral of e^(-2us - vs²) for s from 0 to 1.
func erfStepTerms(j, highest int) polynomial {
	factorials := 1.0
	for k := 1; k <= j; k++ {
		factorials *= float64(-k)
	}
	terms := make(polynomial, highest+1)
	for i := range terms {
		terms[i] = math.Ldexp(1, i) / (factorials * float64(i+2*j+1))
		factorials *= float64(-i - 1)
	}
	return terms
}

func erfWide32(x ir.Value) (y, unusual ir.Value) { return erfFromNodes(x, 4, 2, 0), isNaN(x) }

// erfPair64 is designed for 2^-62: Taylor's series up to 1/2, and then 1 - erfc.
func erfPair64(x ir.Value) pair {
	const lift = 200 // keeps the low part of a tiny result from underflowing
	a := ir.Min(erfcTail.limit(x)/2, ir.Abs(x))
	ratio := pairAt(twoProduct(a, a), erfSeries, 4)
	far := single(a.Const(1)).addSmaller(erfcTail.pair64(a).normal().neg())
	y := selectPair(ir.Lt(a, 0.5), ratio.times(a), far).normalised()
	tiny := ratio.times(ir.Mul(a, math.Ldexp(1, lift))).normalised().scale(ir.Bits(a).Const(-lift))
	return rarePair(ir.Lt(a, 0x1p-900), tiny, y).flipSign(signOf(x))
}
