package ptx

import (
	"math"
	"math/bits"

	"github.com/halfulp/halfulp/internal/grid"
)

// unitAxes is the number of axes along which units are numbered.
func (l *Layout) unitAxes() int {
	if l.kernel.Span == 0 {
		return l.kernel.Rank
	}
	return l.kernel.Rank - 1
}

// words is the length of what Arguments returns.
func (l *Layout) words() int {
	words := l.kernel.Words() + 1 + 2*max(l.unitAxes()-1, 0)
	if l.bandRows > 0 {
		words += 2
	}
	return words
}

// band is the number of rows in a band, which is lower where the last would be mostly empty.
func (l *Layout) band(shape []int) int {
	if l.bandRows == 0 {
		return 1
	}
	return min(l.bandRows, floorPowerOfTwo(max(shape[len(shape)-2]/4, 1)))
}

// extent is the length of an axis of units: in vectors along a row, and in bands across rows.
func (l *Layout) extent(shape []int, axis int) int {
	switch len(shape) - axis {
	case 1:
		return shape[axis] / l.width
	case 2:
		return (shape[axis]-1)/l.band(shape) + 1
	}
	return shape[axis]
}

func (l *Layout) units(shape []int) int {
	units := l.band(shape)
	for axis := range l.unitAxes() {
		units *= l.extent(shape, axis)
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
	if elements >= math.MaxInt32/5*4 { // bands add up to a quarter
		return true
	}
	for _, operands := range [...][]grid.Operand{outputs, inputs} {
		for _, o := range operands {
			reach := 0
			for axis, stride := range o.Strides {
				reach += (shape[axis] - 1) * max(stride, -stride)
			}
			if reach >= math.MaxInt32 {
				return true
			}
		}
	}
	return false
}

// Arguments turns grid.Kernel.Arguments into the kernel's parameters. Extents replace the
// shape. The number of units follows, then a multiplier and a shift that divide by each
// extent but the first, and with bands the logarithm of their height and the number of rows.
func (l *Layout) Arguments(shape []int, words []uint64) []uint64 {
	words = append(words, uint64(l.units(shape)))
	for axis := range l.unitAxes() {
		if words[axis] = uint64(l.extent(shape, axis)); axis > 0 {
			multiplier, shift := reciprocal(words[axis], l.wide)
			words = append(words, multiplier, shift)
		}
	}
	if l.bandRows > 0 {
		words = append(words, uint64(log2(l.band(shape))), uint64(shape[len(shape)-2]))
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
