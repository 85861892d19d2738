package funcs

import (
	"math"

	"github.com/halfulp/halfulp/internal/ir"
)

// cellLogarithm is a logarithm in F64 with no division: eight cells, each with its
// logarithm in one part, and a polynomial in the exact remainder.
type cellLogarithm struct {
	octave     float64 // the logarithm of 2
	logs       *ir.Table
	fast, wide polynomial
}

var (
	logByCells  = cellLogarithm{math.Ln2, cellLogsWide, logFast64, logWide}
	log2ByCells = cellLogarithm{1, cellBinaryLogsWide, log2Fast64, log2Wide}
)

// cellWideError bounds the relative error of cellLogarithm.wide32.
const cellWideError = 0x1p-40

// splitUsual is splitOctave for an F64, with a range test that shares its first step.
// Unusual are all that are not positive normal numbers, and the least few that are.
func splitUsual(x ir.Value, start float64) (o octave, unusual ir.Value) {
	const lowest = -1021
	t, first := x.Type(), encoding(x, math.Ldexp(start, lowest))
	o.offset = ir.Sub(ir.Bits(x), first)
	planted := ir.FromBits(ir.Or(ir.Shr(o.offset, t.FractionBits()), math.Float64bits(0x1p52)))
	o.exponent = ir.Sub(planted, 0x1p52-lowest)
	o.mantissa = ir.FromBits(ir.Add(ir.And(o.offset, uint64(1)<<t.FractionBits()-1), encoding(x, start)))
	return o, notEncodedWithin(x, first, t.InfBits()-1)
}

// usualWideCell finds which of the eight cells holds x, unless x is unusual.
func usualWideCell(x ir.Value) (c cell, unusual ir.Value) {
	o, unusual := splitUsual(x, cellStart32[0])
	return o.cell(cellReciprocalsWide), unusual
}

// logarithmByCells extends a kernel on the eight cells to every F64.
func logarithmByCells(kernel func(cell) ir.Value) func(ir.Value) ir.Value {
	return func(x ir.Value) ir.Value {
		usual, unusual := usualWideCell(x)
		small := splitOctave(normalBits(x), cellStart32[0]).cell(cellReciprocalsWide)
		return ir.Rare(unusual, logSpecial(x, kernel(small)), kernel(usual))
	}
}

func (l cellLogarithm) of(c cell, q polynomial) ir.Value {
	return ir.FMA(q.at(c.r), c.r, ir.FMA(c.exponent, l.octave, ir.Lookup(l.logs, c.index)))
}

// fast64 errs most beside the cell of 1, where the table's entry is twice the result.
func (l cellLogarithm) fast64() func(ir.Value) ir.Value {
	return logarithmByCells(func(c cell) ir.Value { return l.of(c, l.fast) })
}

func (l cellLogarithm) wide32(x ir.Value) (y, unusual ir.Value) {
	c, unusual := usualWideCell(x)
	return l.of(c, l.wide), unusual
}
