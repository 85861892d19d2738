// Package arm64 turns programs into NEON machine code, using nothing later than ARMv8.0.
// Package simd describes the two loops of a kernel.
package arm64

import (
	"github.com/halfulp/halfulp/internal/backend/regalloc"
	"github.com/halfulp/halfulp/internal/backend/simd"
	"github.com/halfulp/halfulp/internal/ir"
	"github.com/halfulp/halfulp/internal/ir/passes"
	"github.com/halfulp/halfulp/internal/native"
)

const (
	vectorSize  = 16
	vectorCount = 32
	// constantVectors are kept free of pinned constants, for the others to pass through:
	// no instruction reads an operand from memory.
	constantVectors = 3
)

// target holds what the two loops of a kernel share.
type target struct {
	pool            *simd.Pool
	operands        []native.Operand
	params, results int
}

// Compile returns the code of p, which must be well formed. The code is empty, which
// native.Load refuses, if it would outgrow the 128 MiB that a branch can reach.
func Compile(p *ir.Program) native.Code {
	for _, longBranches := range []bool{false, true} {
		t := &target{simd.NewPool(vectorSize, 0), native.OperandsOf(p), len(p.Params), len(p.Results)}
		e := &emitter{assembler: assembler{longBranches: longBranches}, target: t}
		if code := e.kernel(p); !e.outOfReach {
			return code
		}
	}
	return native.Code{}
}

func (e *emitter) kernel(p *ir.Program) native.Code {
	poolAddress := e.loadAddress(regPool)
	for i, r := range e.cursors() {
		e.findElement(r, i)
	}
	resume := len(e.buf)
	slots := e.hotLoop(p)
	slots = max(slots, e.carefulLoop(p))
	e.compare(regIndex, regEnd)
	e.aim(e.jump(below), resume)
	e.ret()

	e.align(64)
	e.aimAddress(poolAddress, len(e.buf))
	return native.Code{Bytes: append(e.buf, e.pool.Data...), Lanes: simd.Lanes(p, vectorSize), Scratch: slots * vectorSize}
}

// hotLoop runs while whole groups remain and pass their test. It ends with regStop set.
func (e *emitter) hotLoop(p *ir.Program) (slots int) {
	l := e.commonPath(p, 1)
	usable := l.allocatable() - constantVectors
	copies := simd.Copies(len(l.Nodes), l.code.Pressure(), usable)
	if copies > 1 {
		l = e.commonPath(p, copies)
	}
	group := copies * l.lanes
	groupFits := func() {
		e.addImmediate(regStop, regIndex, group)
		e.compare(regStop, regEnd)
	}
	groupFits()
	tooShort := e.jump(above)
	slots = e.body(l, usable-l.code.Pressure())
	e.advance(group)
	groupFits()
	e.aim(e.jump(belowOrEqual), e.top)
	e.land(tooShort)
	e.move(regStop, regEnd)
	if e.guard != nil {
		e.land(*e.guard)
	}
	return slots
}

func (t *target) commonPath(p *ir.Program, copies int) *lowering {
	l := t.lowering(passes.CommonPath(p, copies))
	simd.LowerHot(l.Program, l)
	return l
}

// carefulLoop runs the whole program, a vector at a time, up to regStop.
func (e *emitter) carefulLoop(p *ir.Program) (slots int) {
	l := e.lowering(p)
	simd.LowerCareful(l.Program, l)

	test := e.jump(always)
	slots = e.body(l, 0)
	e.advance(l.lanes)
	e.land(test)
	e.compare(regIndex, regStop)
	e.aim(e.jump(below), e.top)
	return slots
}

// body loads up to pin constants, and then emits a loop's body from e.top on.
func (e *emitter) body(l *lowering, pin int) (slots int) {
	var registers regalloc.Registers
	for r := range l.allocatable() {
		registers[regalloc.Vector] = append(registers[regalloc.Vector], regalloc.Reg(r))
	}
	return l.code.Allocate(registers, pin, e)
}
