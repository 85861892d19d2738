// Package ptx prints programs as PTX, the assembly language that NVIDIA's driver
// compiles. The results have the bits of the portable back end.
package ptx

import (
	"fmt"

	"github.com/halfulp/halfulp/internal/ir"
)

// Entry is the name of the kernel in a module.
const Entry = "halfulp_map"

// MinSM is the oldest compute capability supported, as major*10 + minor.
const MinSM = 75

// maxOperands is what fits, beside the length, in the 4 KiB of a kernel's parameters.
const maxOperands = 4096/8 - 1

// Options choose the target and the shape of a launch. Zero fields take defaults.
type Options struct {
	// SM is the least compute capability that must run the code, as major*10 + minor.
	SM int
	// Threads is the number of threads in a block.
	Threads int
	// Vectors is how many vectors of up to 16 bytes a thread takes from each operand.
	Vectors int
}

// Module is the text of one kernel, and how to launch it.
//
// Every parameter of the kernel has 64 bits: the number of elements, the address of
// each result, and then for each input its address or, if it is uniform, its encoding.
// Addresses need only their element's alignment. A result may be one of the inputs.
type Module struct {
	Text string
	// Threads is the number of threads that a block must have.
	Threads int
	// BlockLen is the number of elements that a block computes. The grid is one-dimensional.
	BlockLen int
}

// Compile prints p, which must be well formed and is best optimised first.
func Compile(p *ir.Program, o Options) (*Module, error) {
	if o.SM == 0 {
		o.SM = MinSM
	}
	if o.Threads == 0 {
		o.Threads = 128
	}
	switch operands := len(p.Params) + len(p.Results); {
	case o.SM < MinSM:
		return nil, fmt.Errorf("compute capability %d.%d is too old: 7.5 or later is needed", o.SM/10, o.SM%10)
	case o.Threads < 1 || o.Threads > 1024 || o.Vectors < 0:
		return nil, fmt.Errorf("a block cannot have %d threads of %d vectors", o.Threads, o.Vectors)
	case operands > maxOperands:
		return nil, fmt.Errorf("a CUDA kernel takes at most %d inputs and results, not %d", maxOperands, operands)
	}
	k := newKernel(p, o)
	return &Module{k.text(), o.Threads, k.blockLen()}, nil
}
