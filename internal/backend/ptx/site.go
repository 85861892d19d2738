package ptx

import (
	"fmt"
	"slices"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/grid"
)

type gridOperand struct {
	grid.Port
	typ  dtype.Type
	word int // the parameter with its base, which its strides follow
}

// site is the place of a vector in the grid: skip columns on from a point.
type site struct {
	point []register
	skip  int
	// inRow says that the columns exist, if they might not, and isReal that the row does too.
	inRow, isReal register
}

func (g *gridKernel) word(i int) register {
	return g.once(dtype.I64, "ld.param.u64", fmt.Sprintf("[word%d]", i))
}

// number reads a parameter as an index.
func (g *gridKernel) number(i int) register { return g.resize(g.word(i), dtype.I64, g.index) }

func (g *gridKernel) resize(x register, from, to dtype.Type) register {
	if from == to {
		return x
	}
	return g.once(to, "cvt"+typed(to)+typed(from), x)
}

// reckon emits an instruction on indices.
func (g *gridKernel) reckon(instruction string, operands ...any) register {
	return g.once(g.index, instruction+unsigned(g.index), operands...)
}

func (g *gridKernel) isBelow(x, limit register) register {
	return g.once(dtype.Bool, "setp.lt"+unsigned(g.index), x, limit)
}

// unit finds the coordinates of a unit of this block, or those of a real one if there is no such unit.
func (g *gridKernel) unit(inBlock register) (point []register, isReal register) {
	block := g.resize(g.once(dtype.I32, "mov.u32", "%ctaid.x"), dtype.I32, g.index)
	number := g.reckon("mad.lo", block, g.layout.blockUnits(), g.resize(inBlock, dtype.I32, g.index))
	number, isReal = g.clamp(number, g.number(g.Words()))
	if g.layout.bandRows == 0 {
		return g.coordinates(number), isReal
	}
	shift, rows := g.shift(g.layout.words()-2), g.number(g.layout.words()-1)
	column := g.reckon("shr", number, shift)
	point = g.coordinates(column)
	// The row is the band's first, plus what the shift dropped from the number.
	row := g.reckon("add", number, g.once(g.index, "shl"+untyped(g.index), g.reckon("sub", point[g.Rank-2], column), shift))
	row, isRow := g.clamp(row, rows)
	point[g.Rank-2] = row
	return point, g.both(isReal, isRow)
}

func (g *gridKernel) clamp(x, limit register) (clamped, wasBelow register) {
	return g.reckon("min", x, g.reckon("sub", limit, 1)), g.isBelow(x, limit)
}

// shift reads a parameter as a count of bits.
func (g *gridKernel) shift(i int) register { return g.resize(g.word(i), dtype.I64, dtype.I32) }

// coordinates divides a number by the extents.
func (g *gridKernel) coordinates(rest register) []register {
	point := make([]register, g.layout.unitAxes())
	for axis := len(point) - 1; axis > 0; axis-- {
		multiplier, shift := g.number(g.Words()+2*axis-1), g.shift(g.Words()+2*axis)
		quotient := g.reckon("shr", g.reckon("mul.hi", g.reckon("add", rest, rest), multiplier), shift)
		point[axis], rest = g.reckon("sub", rest, g.reckon("mul.lo", quotient, g.number(axis))), quotient
	}
	if len(point) > 0 {
		point[0] = rest
	}
	return point
}

func (g *gridKernel) dealVectors(thread register) {
	for v := range g.layout.vectors {
		point, isReal := g.unit(g.value(dtype.I32, "add.u32", thread, v*g.layout.Threads))
		point[g.Rank-1] = g.reckon("mul.lo", point[g.Rank-1], g.layout.width)
		g.to = append(g.to, site{point: point, isReal: isReal})
	}
	g.from = g.to
}

func (g *gridKernel) dealRows(thread register) {
	l := g.layout
	g.row, g.member = g.constant(dtype.I32, 0), thread
	if l.rowThreads < l.Threads {
		g.row, g.member = g.value(dtype.I32, "shr.u32", thread, log2(l.rowThreads)), g.value(dtype.I32, "and.b32", thread, l.rowThreads-1)
	}
	row, isReal := g.unit(g.row)
	first := g.reckon("mul.lo", g.resize(g.member, dtype.I32, g.index), l.width)
	for v := range l.vectors {
		to := site{point: append(slices.Clip(row), first), skip: v * l.rowThreads * l.width, isReal: isReal}
		from := to
		if 2*v >= l.vectors { // only the upper half of a span can be missing, and the lower stands in
			column := g.reckon("add", first, to.skip)
			to.inRow = g.isBelow(column, g.number(g.Rank-1))
			to.isReal = g.both(isReal, to.inRow)
			from = site{point: append(slices.Clip(row), g.reckon("selp", column, g.reckon("sub", column, g.Span/2), to.inRow))}
		}
		g.from, g.to = append(g.from, from), append(g.to, to)
	}
}

// offset counts elements from an operand's base to element e of a vector.
// A Dense operand's is left with a constant to add, which addresses take for free.
func (g *gridKernel) offset(o gridOperand, at site, e int) (offset register, skip int) {
	last := g.Rank - 1
	offset = g.once(g.index, "mov"+untyped(g.index), 0)
	for axis, place := range at.point[:last] {
		offset = g.reckon("mad.lo", place, g.number(o.word+1+axis), offset)
	}
	switch o.Access {
	case grid.Fixed:
		return offset, 0
	case grid.Dense:
		return g.reckon("add", offset, at.point[last]), at.skip + e
	}
	stride := g.number(o.word + 1 + last)
	return g.reckon("mad.lo", stride, at.skip+e, g.reckon("mad.lo", at.point[last], stride, offset)), 0
}

func (g *gridKernel) address(o gridOperand, at site, e int) address {
	offset, skip := g.offset(o, at, e)
	instruction := "mad.wide.s32"
	if g.index == dtype.I64 {
		instruction = "mad.lo.s64"
	}
	base := g.once(dtype.I64, "cvta.to.global.u64", g.word(o.word))
	return address{global, g.once(dtype.I64, instruction, offset, o.typ.Size(), base), skip * o.typ.Size()}
}

func (g *gridKernel) read(o gridOperand, at site) vector {
	if o.Access == grid.Dense {
		return g.load(o.typ, g.layout.width, g.address(o, at, 0))
	}
	elements := make([]register, g.layout.width)
	for e := range elements {
		switch {
		case o.Access == grid.Position:
			offset, _ := g.offset(o, at, e)
			elements[e] = g.value(o.typ, "add"+typed(o.typ), g.resize(offset, g.index, o.typ), g.resize(g.word(o.word), dtype.I64, o.typ))
		case o.Access == grid.Fixed && e > 0:
			elements[e] = elements[0]
		default:
			elements[e] = g.unpack(g.load(o.typ, 1, g.address(o, at, e)))[0]
		}
	}
	return vectorOf(o.typ, elements...)
}

func (g *gridKernel) write(o gridOperand, at site, v vector) {
	if o.Access == grid.Dense {
		g.storeIf(at.isReal, v, g.address(o, at, 0))
		return
	}
	for e, element := range g.unpack(v) {
		g.storeIf(at.isReal, vectorOf(o.typ, element), g.address(o, at, e))
	}
}
