package amd64

import (
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir"
)

// Where a hot loop reads and writes only BF16, two copies share a whole vector of it: one
// takes the even elements, and the other the odd ones. So no element crosses a lane, and
// the results of both are rounded at once, in 16-bit lanes.

// canPair reports whether copies of a common path, whose last result is the guard, can work in pairs.
func canPair(p *ir.Program) bool {
	for _, param := range p.Params {
		if !param.Uniform && param.Type != dtype.BF16 {
			return false
		}
	}
	for _, id := range p.Results[:len(p.Results)-1] {
		if n := &p.Nodes[id]; n.Type != dtype.BF16 || n.Op != ir.OpConvert {
			return false
		}
	}
	return !p.Uses(dtype.F64) && !p.Uses(dtype.I64)
}

// loadPaired returns a copy's share of a parameter, as F32.
func (l *lowering) loadPaired(param *ir.Node) value {
	index, copy := int(param.Imm)%l.params, int(param.Imm)/l.params
	both := l.add(l.access(formLoad, loadVector, l.pool.Width, l.results+index, copy&^1, 2), 0)
	if copy%2 == 0 {
		return l.shift(vpsll[0], 4, both, 16)
	}
	return l.binary(vpand, 4, both, l.constant(4, 0xffff0000))
}

// roundPair rounds two vectors of F32, and interleaves them.
func (l *lowering) roundPair(evenID, oddID ir.ID) value {
	even, odd := l.quiet(evenID), l.quiet(oddID)
	high, low := l.words(l.shift(vpsrl[0], 4, even, 16), odd), l.words(even, l.shift(vpsll[0], 4, odd, 16))
	// The top bit of the low word rounds up, once a tie beside an even high word is moved below it.
	isEven := l.binary(vpandn, 4, high, l.constant(2, 1))
	up := l.shift(vpsrlw, 4, l.binary(vpsubusw, 4, low, isEven), 15)
	// The greatest NaN of either sign must not wrap around.
	return l.binary(vpmaxuw, 4, l.binary(vpaddsw, 4, high, up), high)
}

// words takes the even 16-bit lanes from one vector, and the odd ones from another.
func (l *lowering) words(even, odd value) value {
	const oddLanes = 0xaa
	if l.isa == AVX2 {
		return l.add(machineOp{form: formBinary, opcode: vpblendw, width: 32}.with(oddLanes), second, even, odd)
	}
	// These merge into one instruction.
	return l.binary(vpor, 4, l.binary(vpand, 4, even, l.constant(4, 0xffff)), l.binary(vpand, 4, odd, l.constant(4, 0xffff0000)))
}

// quiet returns an F32 whose high word is a NaN if the whole is.
func (l *lowering) quiet(id ir.ID) value {
	if l.isQuiet(id, 6) {
		return l.value(id)
	}
	return l.binary(vadd[0], 4, l.value(id), l.constant(4, dtype.F32.SignBit())) // adding -0 changes no number
}

// isQuiet reports whether the low word of a node cannot be all that makes it a NaN. It gives up at some depth.
func (l *lowering) isQuiet(id ir.ID, depth int) bool {
	n := &l.Nodes[id]
	both := func(x, y ir.ID) bool { return l.isQuiet(x, depth-1) && l.isQuiet(y, depth-1) }
	switch {
	case depth == 0:
		return false
	case n.Op == ir.OpConst:
		return n.Imm&0x7fff0000 != dtype.F32.InfBits() || n.Imm&0xffff == 0
	case n.Op == ir.OpSelect:
		return both(n.Args[1], n.Args[2])
	case n.Op == ir.OpBitcast:
		return l.isQuiet(n.Args[0], depth-1)
	case n.Op == ir.OpXor || n.Op == ir.OpOr:
		return l.isSign(n.Args[0]) && l.isQuiet(n.Args[1], depth-1) || l.isSign(n.Args[1]) && l.isQuiet(n.Args[0], depth-1)
	case n.Op == ir.OpAnd:
		return l.isConstant(n.Args[1], dtype.F32.SignBit()-1) && l.isQuiet(n.Args[0], depth-1)
	case n.Type != dtype.F32 || n.Op == ir.OpParam || n.Op == ir.OpLookup:
		return false
	case n.Op == ir.OpMin || n.Op == ir.OpMax:
		return l.isQuiet(n.Args[1], depth-1)
	case n.Op == ir.OpNeg || n.Op == ir.OpAbs:
		return l.isQuiet(n.Args[0], depth-1)
	}
	return true // arithmetic makes only quiet NaNs
}

// isSign reports whether an I32 can have no bit set but the top one.
func (l *lowering) isSign(id ir.ID) bool {
	n := &l.Nodes[id]
	return n.Op == ir.OpAnd && l.isConstant(n.Args[1], dtype.F32.SignBit()) || n.Op == ir.OpShl && l.isConstant(n.Args[1], 31)
}

// roundToBF16 leaves the result in the high words. It works on the bits, since VCVTNEPS2BF16 flushes subnormals.
func (l *lowering) roundToBF16(x value) value {
	odd := l.binary(vpand, 4, l.shift(vpsrl[0], 4, x, 16), l.constant(4, 1))
	rounded := l.binary(vpadd[0], 4, l.binary(vpadd[0], 4, x, l.constant(4, 0x7fff)), odd)
	isNaN := l.compare(vcmp, floatPredicates[ir.OpNe][0], 4, x, x)
	if l.isa == AVX2 {
		return l.binary(vpor, 4, rounded, isNaN)
	}
	return l.blend(4, isNaN, l.constant(4, 1<<32-1), rounded)
}
