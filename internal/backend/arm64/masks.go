package arm64

import (
	"github.com/halfulp/halfulp/internal/backend/regalloc"
	"github.com/halfulp/halfulp/internal/ir"
)

// Conditions are vectors of all-ones lanes, as wide as the operands compared, and are
// resized where they meet the other width.

// mask returns a condition in the form that suits lanes of the given size.
func (l *lowering) mask(id ir.ID, size int) value {
	v := l.value(id)
	switch {
	case l.maskSize[id] == size || l.Nodes[id].Op == ir.OpConst:
		return v
	case size == 8:
		return l.resize(sxtl, 4, v)
	}
	return l.resize(xtn, 4, v)
}

// The instructions test for greater, so their operands are swapped.
var (
	floatComparisons = map[ir.Op]*opcode{ir.OpEq: fcmeq, ir.OpLt: fcmgt, ir.OpLe: fcmge}
	intComparisons   = map[ir.Op]*opcode{ir.OpEq: cmeq, ir.OpLt: cmgt, ir.OpLe: cmge, ir.OpLtU: cmhi}
)

func (l *lowering) comparison(n *ir.Node) value {
	t, table := l.TypeOf(n.Args[0]), intComparisons
	if t.IsFloat() {
		table = floatComparisons
	}
	return l.apply(opcodeFor(table, n), t.Size(), l.value(n.Args[1]), l.value(n.Args[0]))
}

// complementing holds the instructions that take the complement of their second source.
var complementing = map[ir.Op]*opcode{ir.OpAnd: bic, ir.OpOr: orn}

func (l *lowering) logic(n *ir.Node, size int) value {
	if n.Op == ir.OpNot {
		return l.apply(mvn, size, l.mask(n.Args[0], size))
	}
	for i, id := range n.Operands() {
		if op, arg := complementing[n.Op], &l.Nodes[id]; op != nil && arg.Op == ir.OpNot {
			return l.apply(op, size, l.mask(n.Args[1-i], size), l.mask(arg.Args[0], size))
		}
	}
	return l.apply(opcodeFor(intOpcodes, n), size, l.mask(n.Args[0], size), l.mask(n.Args[1], size))
}

// Guard implements simd.Lowerer.
func (l *lowering) Guard(cond ir.ID) { l.branch(formGuard, regalloc.Straight, cond) }

// Enter implements simd.Lowerer.
func (l *lowering) Enter(cond ir.ID) { l.branch(formEnter, regalloc.Enter, cond) }

// Leave implements simd.Lowerer.
func (l *lowering) Leave() { l.code.Add(inst{Op: machineOp{form: formLeave}, Flow: regalloc.Leave}) }

// branch folds cond into the 64 bits that a general register can test, and jumps as its form says.
func (l *lowering) branch(f form, flow regalloc.Flow, cond ir.ID) {
	v := l.value(cond)
	if l.width(l.maskSize[cond]) == vectorSize {
		v = l.applyTo(vectorSize, umaxp, 4, v, v)
	}
	l.code.Add(inst{Op: machineOp{form: f}, Src: sources{v}, Flow: flow})
}
