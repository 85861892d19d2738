package oracle

import "github.com/halfulp/halfulp/internal/dtype"

// nudge is how far FindSide moves a position.
const nudge = 2

// FindSide tries to move the positions of a Constant or Identity block a little toward the exact
// values, so that each is on the right side of its rounded value, or on it if exact. It reports
// whether they are so. Like Special's runs, it trusts what holds at the start, middle and end.
func (b *Block) FindSide() bool {
	if b.Shape == Varied || b.sought {
		return b.sided
	}
	b.sought = true
	if !b.typ.IsFloat() {
		return false
	}
	var probes [3]Answer
	for n, i := range [...]int{0, b.Len / 2, b.Len - 1} {
		probes[n] = b.sweeper.f.Eval(b.sweeper.t, b.sweeper.index, Args{Decode(b.sweeper.t, b.First+uint64(i))})
	}
	if first := probes[0]; first.Bits&^b.typ.SignBit() >= b.typ.InfBits() {
		if b.sided = first == probes[1] && first == probes[2]; b.sided {
			b.overflow = &first
		}
		return b.sided
	}
	var side Position
	for n, a := range probes {
		var here Position
		if a.offset != 0 {
			if here = nudge; (a.offset < 0) != (a.Bits&b.typ.SignBit() != 0) {
				here = -nudge
			}
		}
		if n > 0 && here != side {
			return false
		}
		side = here
	}
	positions := b.Positions()
	for i := range positions {
		positions[i] += side
	}
	b.sided = true
	return true
}

// Estimate sets a to the answer at one of the block's positions. It has the right bits and side,
// and an offset within the block's tolerance. It fails where that much is not known.
func (b *Block) Estimate(a *Answer, at Position) bool {
	t := b.typ
	if b.overflow != nil {
		*a = *b.overflow
		return true
	}
	if at == NaN {
		*a, _ = notANumber().round(t)
		return true
	}
	if at < 0 || !t.IsFloat() || !b.sided && (at+b.Tolerance)&(Step-1) <= 2*b.Tolerance {
		return false
	}
	return a.place(t, at)
}

func (a *Answer) place(t dtype.Type, at Position) bool {
	sign := uint64(at/Step) & t.SignBit()
	size := at - Position(sign)*Step
	bits := uint64((size + Step/2) / Step)
	if bits >= t.InfBits() {
		return false
	}
	binade := max(uint64(max(size-1, 0)/Step)>>t.FractionBits(), 1) - 1 // a power of two takes the spacing below
	*a = Answer{
		Bits: sign | bits, typ: t, unit: leastExp(t) + int(binade),
		nearest: float64(int64(bits - binade<<t.FractionBits())), offset: float64(size-Position(bits)*Step) / float64(Step),
	}
	if sign != 0 {
		a.nearest, a.offset = -a.nearest, -a.offset
	}
	return true
}
