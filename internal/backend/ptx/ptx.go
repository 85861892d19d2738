// Package ptx prints programs as PTX, the assembly language that NVIDIA's driver
// compiles. The results have the bits of the portable back end.
package ptx

import (
	"cmp"
	"fmt"

	"github.com/halfulp/halfulp/internal/grid"
	"github.com/halfulp/halfulp/internal/ir"
)

// Entry is the name of the kernel in a module.
const Entry = "halfulp_map"

// MinSM is the oldest compute capability supported, as major*10 + minor.
const MinSM = 75

const (
	// maxWords is what fits in the 4 KiB of a kernel's parameters.
	maxWords = 4096 / 8
	// maxOperands is what fits beside the length.
	maxOperands = maxWords - 1
)

// Options choose the target and the shape of a launch. Zero fields take defaults.
type Options struct {
	// SM is the least compute capability that must run the code, as major*10 + minor.
	SM int
	// Threads is the number of threads in a block. A kernel with a span takes it and Vectors as wishes.
	Threads int
	// Vectors is how many vectors of up to 16 bytes a thread takes from each operand.
	Vectors int
	// Registers is the most that a thread may use.
	Registers int
	// Ahead is how many bytes of its inputs an element-wise kernel asks the L2 cache for, before
	// their turn. Memory then stays busy while threads compute. Zero asks for none.
	Ahead int
	// Wide gives a grid kernel indices of 64 bits, which are slower. See NeedsWide.
	Wide bool
}

func (o Options) withDefaults() (Options, error) {
	o.SM, o.Threads = cmp.Or(o.SM, MinSM), cmp.Or(o.Threads, 128)
	switch {
	case o.SM < MinSM:
		return o, fmt.Errorf("compute capability %d.%d is too old: 7.5 or later is needed", o.SM/10, o.SM%10)
	case o.Threads < 1 || o.Threads > 1024 || o.Vectors < 0:
		return o, fmt.Errorf("a block cannot have %d threads of %d vectors", o.Threads, o.Vectors)
	}
	return o, nil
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
	o, err := o.withDefaults()
	if err != nil {
		return nil, err
	}
	if operands := len(p.Params) + len(p.Results); operands > maxOperands {
		return nil, fmt.Errorf("a CUDA kernel takes at most %d inputs and results, not %d", maxOperands, operands)
	}
	k := newKernel(p, o)
	return &Module{k.text(), o.Threads, k.blockLen()}, nil
}

// CompileGrid prints k, and says how to launch it. Each buffer must start at a multiple of 16 bytes.
func CompileGrid(k *grid.Kernel, o Options) (string, *Layout, error) {
	o, err := o.withDefaults()
	if err != nil {
		return "", nil, err
	}
	g := newGridKernel(k, o)
	return g.text(), g.layout, nil
}
