package amd64

import (
	"github.com/halfulp/halfulp/internal/backend/regalloc"
	"github.com/halfulp/halfulp/internal/backend/simd"
	"github.com/halfulp/halfulp/internal/ir"
	"github.com/halfulp/halfulp/internal/ir/passes"
)

// usableVectors leaves a register for the constants that an instruction cannot read from memory.
func (t *target) usableVectors() int { return len(t.registers[regalloc.Vector]) - 1 }

// interleave lowers as many copies of the common path as the registers hold.
func (t *target) interleave(p *ir.Program) (copies int, l *lowering) {
	l = t.commonPath(p, 1)
	if copies = simd.Copies(len(l.Nodes), l.code.Pressure(), t.usableVectors()); copies == 1 {
		return 1, l
	}
	return copies, t.commonPath(p, copies)
}

func (t *target) commonPath(p *ir.Program, copies int) *lowering {
	p = passes.CommonPath(p, copies)
	l := t.lowering(legalize(p, t.isa), t.lanesOf(p))
	simd.LowerHot(l.Program, l)
	return l
}
