package csource

import (
	"math/bits"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/grid"
	"github.com/halfulp/halfulp/internal/ir"
)

const (
	wordBytes = 8
	// leastHeld is the number of columns that a work-item holds before a row gets more of them.
	leastHeld = 4
	// serialRun is the number of elements that a work-item computes when it is a whole group.
	serialRun = 2048
	// scratchBudget bounds the scratch memory of a launch, unless one group needs more.
	scratchBudget = 64 << 20
	// BufferShift is the place of a buffer's number in a base; see Grid.Buffers.
	BufferShift = 48
)

// Limits are what a device allows a grid kernel.
type Limits struct {
	// Threads is the most work-items in a group. With 1, a work-item runs along a row by
	// itself and meets no barrier, which suits a CPU and its compiler.
	Threads int
	// Groups is the most in one launch. Each goes on to further work.
	Groups int
	// LocalBytes is a group's local memory, and ParamBytes is the room for parameters.
	LocalBytes, ParamBytes int
	// PrivateBytes is the most that a work-item's arrays take before they move to scratch
	// memory. They never do if it is 0.
	PrivateBytes int
}

// DeviceLimits holds a kernel to what suits a CPU or a GPU, within the device's own limits.
func DeviceLimits(isCPU bool, threads, localBytes, paramBytes int) Limits {
	if isCPU {
		// PoCL compiles a kernel again for more groups than this.
		return Limits{Threads: 1, Groups: 1 << 15, ParamBytes: min(paramBytes, 2048), PrivateBytes: 512 << 10}
	}
	// A driver takes some local memory for itself, and private memory for every resident work-item.
	return Limits{Threads: min(threads, 256), Groups: 1 << 20, LocalBytes: min(localBytes/2, 16<<10), ParamBytes: min(paramBytes, 4096), PrivateBytes: 4 << 10}
}

// Grid is a grid kernel, laid out for a device. It is launched in one dimension.
//
// In CUDA and HIP its parameters are Kernel.Arguments, with addresses as bases. In OpenCL
// they are one struct of those words, with offsets in bytes as bases; the scratch memory,
// if any; and the buffers. In SYCL a function takes a sycl::queue*, the number of groups
// and the address of the words, of which one more is the address of the scratch memory.
type Grid struct {
	*grid.Kernel
	Name    string
	Threads int // in each group
	// Table says that the words are too many for parameters, and lie in the device's memory.
	Table bool
	// Buffers is the number that an OpenCL kernel takes: one for each operand in memory,
	// unless it is Shared. Then a base has its buffer's number above BufferShift.
	Buffers int
	Shared  bool
	// Scratch is the number of bytes that each group needs in the device's memory.
	Scratch int

	width      int // the work-items that share a row
	run        int // the elements of one work-item, if the kernel is element-wise
	exchanged  int // the terms that pass through local memory at once
	mostGroups int
}

// LayOut fits k to a device.
func LayOut(d Dialect, name string, k *grid.Kernel, l Limits) *Grid {
	g := &Grid{Kernel: k, Name: name, width: 1, run: 1, mostGroups: l.Groups}
	if g.Threads = 1 << (bits.Len(uint(max(1, min(l.Threads, l.LocalBytes/wordBytes)))) - 1); g.Threads == 1 {
		g.run = serialRun
	}
	if k.Span > 0 {
		g.width = max(1, min(g.Threads, k.Span/leastHeld))
	}
	private := 0
	for slot, s := range k.Slots {
		if g.isArray(slot) {
			private += arrayBytes(s.Type.Size(), g.columnsHeld())
		}
	}
	for _, step := range k.Steps {
		if step.Kind != grid.Fold {
			continue
		}
		for _, slot := range step.Args {
			private += arrayBytes(k.Slots[slot].Type.Size(), g.columnsHeld()/2)
		}
		if g.width > 1 {
			g.exchanged = max(g.exchanged, min(len(step.Args), l.LocalBytes/wordBytes/g.Threads))
		}
	}
	if l.PrivateBytes > 0 && private > l.PrivateBytes {
		g.Scratch = private * g.Threads
		g.mostGroups = max(1, min(l.Groups, scratchBudget/g.Scratch))
	}

	room := l.ParamBytes/wordBytes - 1 // less the scratch memory
	switch d {
	case OpenCL:
		operands := len(k.Outputs)
		for _, port := range k.Inputs {
			if port.Access.InMemory() {
				operands++
			}
		}
		g.Table, g.Buffers = k.Words()+operands > room, min(operands, room-1)
		g.Shared = g.Buffers < operands
	case SYCL:
		const accessorWords = 4
		g.Table = k.Words()+accessorWords > room
	}
	return g
}

// Groups is the number to launch for a shape.
func (g *Grid) Groups(shape []int) int {
	items := g.width
	if g.Span == 0 {
		items = (shape[g.Rank-1] + g.run - 1) / g.run
	}
	for _, n := range shape[:g.Rank-1] {
		items *= n
	}
	return min((items+g.Threads-1)/g.Threads, g.mostGroups)
}

// Turns bounds those that all loops together make, for one item of a work-item's work.
func (g *Grid) Turns(o Options) int {
	const ofFMA, ofEstimate = 8, 40 // see emulations
	turns := 1
	for _, step := range g.Steps {
		each := 2 // the call's own loop, and one around that
		for _, n := range step.Program.Nodes {
			switch {
			case n.Type != dtype.F32 || !o.emulates(n.Op):
			case n.Op == ir.OpFMA:
				each += ofFMA
			default:
				each += ofEstimate
			}
		}
		switch {
		case g.Span == 0:
			each *= g.run
		case step.Kind == grid.ElementMap:
			each *= g.columnsHeld()
		case step.Kind == grid.Fold:
			each *= g.columnsHeld() + bits.Len(uint(g.width))
		}
		turns += each
	}
	return turns
}

// columnsHeld is the number of columns that a work-item holds.
func (g *Grid) columnsHeld() int { return g.Span / g.width }

// isArray reports whether a work-item keeps a slot's columns. Those of operands stay in memory.
func (g *Grid) isArray(slot int) bool {
	for _, ports := range [...][]grid.Port{g.Outputs, g.Inputs} {
		for _, port := range ports {
			if port.Slot == slot {
				return false
			}
		}
	}
	return !g.Slots[slot].PerRow
}

func arrayBytes(elementSize, length int) int {
	return (elementSize*length + wordBytes - 1) / wordBytes * wordBytes
}
