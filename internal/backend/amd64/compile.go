// Package amd64 turns programs into x86-64 machine code for AVX2 or AVX-512.
// Package simd describes the two loops of a kernel.
package amd64

import (
	"github.com/halfulp/halfulp/internal/backend/regalloc"
	"github.com/halfulp/halfulp/internal/backend/simd"
	"github.com/halfulp/halfulp/internal/ir"
	"github.com/halfulp/halfulp/internal/native"
)

// ISA is an instruction set.
type ISA uint8

// The instruction sets.
const (
	AVX2   ISA = iota // with FMA and F16C
	AVX512            // F, DQ, BW and VL
)

// poolBias is how far into the pool its base register points, so that more
// constants are in reach of a short displacement.
const poolBias = 128

// target holds what the two loops of a kernel share.
type target struct {
	isa             ISA
	registers       regalloc.Registers
	pool            *simd.Pool
	params, results int
}

func newTarget(p *ir.Program, isa ISA) *target {
	t := &target{isa: isa, pool: simd.NewPool(32, poolBias), params: len(p.Params), results: len(p.Results)}
	vectors := 16
	if isa == AVX512 {
		vectors, t.pool.Width = 32, 64
		t.registers[regalloc.Mask] = []regalloc.Reg{1, 2, 3, 4, 5, 6, 7} // k0 cannot mask
	}
	for r := range vectors {
		t.registers[regalloc.Vector] = append(t.registers[regalloc.Vector], regalloc.Reg(r))
	}
	return t
}

func (t *target) lanesOf(p *ir.Program) int { return simd.Lanes(p, t.pool.Width) }

// Compile returns the code of p, which must be well formed.
func Compile(p *ir.Program, isa ISA) native.Code {
	t := newTarget(p, isa)
	e := &emitter{assembler: assembler{evex: isa == AVX512}, target: t}
	poolAddress := e.loadAddress()
	for i, r := range addressRegisters[:min(t.results+t.params, len(addressRegisters))] {
		e.loadOperandAddress(r, i)
	}
	resume := len(e.buf)
	slots := e.hotLoop(p)
	slots = max(slots, e.carefulLoop(p))
	e.scalar(opCmp, 8, regIndex, direct(regEnd))
	e.aim(e.jump(below), resume)
	e.exit()

	e.align(64)
	e.aim(poolAddress, len(e.buf)+poolBias)
	return native.Code{Bytes: append(e.buf, t.pool.Data...), Lanes: t.lanesOf(p), Scratch: (laneSlots + slots) * t.pool.Width}
}

// hotLoop runs while whole groups remain and pass their test. It ends with regStop set.
func (e *emitter) hotLoop(p *ir.Program) (slots int) {
	copies, l := e.interleave(p)
	group := int32(copies * l.lanes)
	groupFits := func() {
		e.scalar(opLea, 8, regStop, at(regIndex, group))
		e.scalar(opCmp, 8, regStop, direct(regEnd))
	}
	groupFits()
	tooShort := e.jump(above)
	var top int
	e.begin = func() {
		skip := e.jump(always)
		e.align(32)
		e.land(skip)
		top = len(e.buf)
	}
	slots = l.code.Allocate(e.registers, e.usableVectors()-l.code.Pressure(), e)
	e.scalar(opMov, 8, regIndex, direct(regStop))
	groupFits()
	e.aim(e.jump(belowOrEqual), top)
	e.land(tooShort)
	e.scalar(opMov, 8, regStop, direct(regEnd))
	if e.guard != 0 {
		e.land(e.guard)
	}
	return slots
}

// carefulLoop runs the whole program, a vector at a time, up to regStop.
func (e *emitter) carefulLoop(p *ir.Program) (slots int) {
	l := e.lowering(legalize(p, e.isa), e.lanesOf(p))
	simd.LowerCareful(l.Program, l)

	test := e.jump(always)
	top := len(e.buf)
	e.begin = func() {}
	slots = l.code.Allocate(e.registers, 0, e)
	e.scalar(opLea, 8, regIndex, at(regIndex, int32(l.lanes)))
	e.land(test)
	e.scalar(opCmp, 8, regIndex, direct(regStop))
	e.aim(e.jump(below), top)
	return slots
}
