package ptx

import (
	"math"
	"math/bits"

	"github.com/halfulp/halfulp/internal/grid"
)

// Alignment is the number of elements that grid.Kernel.Aligned must speak of.
const Alignment = 8

const (
	warpSize = 32
	// maxRowThreads keeps one term's vectors within a block's shared memory.
	maxRowThreads = 512
)

// Layout says how a grid kernel deals its elements to threads.
//
// The grid is cut into units, numbered in row-major order. Those of a kernel with a span
// are its rows: vector v of a row's thread t starts at column (v*rowThreads + t)*width.
// Those of an element-wise kernel are vectors, and a thread takes some that are Threads apart.
type Layout struct {
	// Threads is the number of threads that a block must have.
	Threads int

	kernel     *grid.Kernel
	wide       bool
	width      int // the elements in a vector
	vectors    int // of a thread
	rowThreads int
}

func newLayout(k *grid.Kernel, o Options) *Layout {
	l := &Layout{Threads: o.Threads, kernel: k, wide: o.Wide, width: 1, vectors: o.Vectors}
	widest, widestDense, inputBytes, operations := 1, 0, 0, 0
	for _, ports := range [...][]grid.Port{k.Outputs, k.Inputs} {
		for _, port := range ports {
			size := k.Slots[port.Slot].Type.Size()
			if port.Access == grid.Dense {
				widestDense = max(widestDense, size)
			}
			if !port.Access.PerRow() {
				widest = max(widest, size)
			}
		}
	}
	for _, port := range k.Inputs {
		if port.Access == grid.Dense || port.Access == grid.Strided {
			inputBytes += k.Slots[port.Slot].Type.Size()
		}
	}
	for _, step := range k.Steps {
		if step.Kind != grid.RowMap {
			operations += len(step.Program.Schedule())
		}
	}
	if k.Aligned && widestDense > 0 {
		l.width = min(vectorBytes/widestDense, Alignment)
	}
	if k.Span == 0 {
		// Enough loads in flight to cover the latency of memory, unless the code would grow long.
		const bytesInFlight, mostOperations = 32, 2048
		if l.vectors == 0 {
			l.vectors = max(min(bytesInFlight/max(inputBytes, 2), mostOperations/operations, 8*min(l.width, 2))/l.width, 1)
		}
		return l
	}

	// With two vectors or more, the only halving that can lack a partner is within a thread.
	l.width = max(min(l.width, k.Span/2), 1)
	mostThreads := max(k.Span/l.width/2, 1)
	if l.vectors == 0 {
		// A row's threads fill a cache line between them, if the row is that long.
		const leastThreads = 8
		l.rowThreads = max(k.Span/rowElements(l.width, widest, inputBytes, operations), leastThreads)
	} else {
		l.rowThreads = max(k.Span/l.width/floorPowerOfTwo(l.vectors), 1)
	}
	l.rowThreads = min(l.rowThreads, mostThreads, maxRowThreads)
	l.vectors = k.Span / l.width / l.rowThreads
	l.Threads = min(max(floorPowerOfTwo(l.Threads), l.rowThreads, warpSize), maxRowThreads)
	return l
}

// rowElements is how much of a row a thread holds. More elements share the cost of a
// fold's exchanges and of the steps for rows, until registers run short or code grows long.
func rowElements(width, widest, inputBytes, operations int) int {
	const mostInputBytes, mostOperations = 512, 8192
	elements := 32
	if width == 1 || widest == 8 {
		elements = 16
	}
	return floorPowerOfTwo(max(min(elements, mostInputBytes/max(inputBytes, 1), mostOperations/max(operations, 1)), 4))
}

func floorPowerOfTwo(n int) int { return 1 << (bits.Len(uint(n)) - 1) }

func log2(powerOfTwo int) int { return bits.TrailingZeros(uint(powerOfTwo)) }

// unitAxes is the number of axes along which units are numbered.
func (l *Layout) unitAxes() int {
	if l.kernel.Span == 0 {
		return l.kernel.Rank
	}
	return l.kernel.Rank - 1
}

func (l *Layout) units(shape []int) int {
	units := 1
	for _, n := range shape[:l.unitAxes()] {
		units *= n
	}
	if l.kernel.Span == 0 {
		return units / l.width
	}
	return units
}

func (l *Layout) blockUnits() int {
	if l.kernel.Span == 0 {
		return l.Threads * l.vectors
	}
	return l.Threads / l.rowThreads
}

// Blocks is the length of a launch's one-dimensional grid.
func (l *Layout) Blocks(shape []int) int { return (l.units(shape)-1)/l.blockUnits() + 1 }

// NeedsWide reports whether a launch takes a kernel that was compiled with Options.Wide.
func NeedsWide(shape []int, outputs, inputs []grid.Operand) bool {
	elements := 1
	for _, n := range shape {
		elements *= n
	}
	for _, operands := range [...][]grid.Operand{outputs, inputs} {
		for _, o := range operands {
			reach := 0
			for axis, stride := range o.Strides {
				reach += (shape[axis] - 1) * max(stride, -stride)
			}
			elements = max(elements, reach)
		}
	}
	return elements >= math.MaxInt32
}

// Arguments turns grid.Kernel.Arguments into the kernel's parameters. An element-wise
// kernel's columns are counted in vectors. The number of units follows, and then a
// multiplier and a shift that divide by each axis of units but the first.
func (l *Layout) Arguments(shape []int, words []uint64) []uint64 {
	if l.kernel.Span == 0 {
		words[len(shape)-1] /= uint64(l.width)
	}
	words = append(words, uint64(l.units(shape)))
	for axis := 1; axis < l.unitAxes(); axis++ {
		multiplier, shift := reciprocal(words[axis], l.wide)
		words = append(words, multiplier, shift)
	}
	return words
}

// reciprocal makes n/d the high half of 2n*multiplier, shifted right, for every n without
// its top bit (Granlund and Montgomery, "Division by invariant integers using multiplication").
func reciprocal(d uint64, wide bool) (multiplier, shift uint64) {
	shift = uint64(bits.Len64(d - 1))
	if !wide {
		return 1<<(31+shift)/d + 1, shift
	}
	quotient, _ := bits.Div64(1<<shift>>1, 1<<63<<shift, d)
	return quotient + 1, shift
}
