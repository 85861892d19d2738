// Package simd holds what the back ends for CPUs' vector units have in common.
//
// A kernel is a set of loops, each compiled when it is first needed. All but the careful
// one run only the common path. When its test fails they store nothing, and return the
// index that they have reached.
package simd

import (
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir"
)

// Loop is a way to run a program.
type Loop uint8

// The loops.
const (
	Hot       Loop = iota // several interleaved vectors, with one test for them all
	Streaming             // Hot, with stores that bypass the caches, to one result aligned to 64 bytes
	Single                // a vector at a time, and then the elements left over
	Careful               // Single, with the rare paths that each vector needs
)

// Lanes is the number of elements of p's widest type in a vector of width bytes. A hot
// loop may have twice as many as the careful one, whose rare paths can be in 64 bits.
func Lanes(p *ir.Program, width int) int {
	if p.Uses(dtype.F64) || p.Uses(dtype.I64) {
		return width / 8
	}
	return width / 4
}

// Lowerer selects the instructions of a loop's body.
type Lowerer interface {
	Node(id ir.ID)
	// Guard leaves the hot loop if cond holds in any lane.
	Guard(cond ir.ID)
	// Enter skips to the matching Leave unless cond holds in some lane.
	Enter(cond ir.ID)
	Leave()
	// Store comes last, since any result may overwrite an input.
	Store(results []ir.ID)
}

// LowerHot passes l a program that passes.CommonPath made.
func LowerHot(p *ir.Program, l Lowerer) {
	last := len(p.Results) - 1
	for id := range ir.ID(len(p.Nodes)) {
		l.Node(id)
		if n := &p.Nodes[id]; id == p.Results[last] && (n.Op != ir.OpConst || n.Imm != 0) {
			l.Guard(id)
		}
	}
	l.Store(p.Results[:last])
}

// LowerCareful passes l the whole of p, with its detours.
func LowerCareful(p *ir.Program, l Lowerer) {
	lowerBlock(p.Schedule(), l)
	l.Store(p.Results)
}

func lowerBlock(b ir.Block, l Lowerer) {
	for _, step := range b {
		if step.Detour == nil {
			l.Node(step.Node)
			continue
		}
		l.Enter(step.Node)
		lowerBlock(step.Detour.Body, l)
		l.Leave()
		for _, id := range step.Detour.Merges {
			l.Node(id)
		}
	}
}
