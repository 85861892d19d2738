// Package simd holds what the back ends for CPUs' vector units have in common.
//
// A kernel has two loops. The hot one runs the common path on several interleaved
// vectors and makes one test for them all. When that fails it stores nothing, and the
// careful loop redoes those vectors one by one, taking the rare paths that each needs.
// The careful loop also takes the vectors left over at the end.
package simd

import (
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir"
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
