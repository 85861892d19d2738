// Package values reads the arrays that a command line names, and writes results.
//
// # Text files
//
// A line is a row, and every row has as many values as the first. A single row
// or a single column is a vector. The first row decides what separates values:
// semicolons, tabs, commas or spaces. Values may be quoted.
//
// The text is UTF-8, or UTF-16 with a byte-order mark, with any line endings.
// Empty rows and # comments are skipped, and so are titles and column names
// above the first row. A comma that does not separate values is a decimal
// comma. A missing value is an error, and so is anything that has two likely
// readings, with one exception: under no heading, "1,5" is two values.
//
// # NumPy files
//
// A .npy file is known by its content. It may have format version 1 to 3,
// either byte order, C or Fortran order, up to 64 axes, a header of up to
// 1 MiB, and elements that are bools, integers, or floats of up to 8 bytes.
package values

import (
	"slices"

	"github.com/halfulp/halfulp/internal/dtype"
)

// Array is elements in row-major order. The product of Shape is Data.Len.
// Shape is empty only for a NumPy scalar.
type Array struct {
	Data  dtype.Slice
	Shape []int
}

// builder collects elements whose number is unknown, or not yet to be trusted.
type builder struct {
	room dtype.Slice
	len  int
}

func newBuilder(t dtype.Type, capacity int) *builder {
	return &builder{room: dtype.Make(t, max(capacity, 1))}
}

func (b *builder) add(bits uint64) {
	if b.len == b.room.Len {
		larger := dtype.Make(b.room.Type, 2*b.len)
		copy(larger.Bytes(), b.room.Bytes())
		b.room = larger
	}
	b.room.SetBits(b.len, bits)
	b.len++
}

func (b *builder) array(shape ...int) Array { return Array{b.room.Sub(0, b.len), shape} }

// rowMajor reorders an array whose Data has the first axis running fastest.
func rowMajor(a Array) Array {
	if len(a.Shape) < 2 {
		return a
	}
	strides := make([]int, len(a.Shape))
	stride := 1
	for axis, length := range a.Shape {
		strides[axis] = stride
		stride *= length
	}

	out := dtype.Make(a.Data.Type, a.Data.Len)
	index, from := make([]int, len(a.Shape)), 0
	for to := range out.Len {
		out.SetBits(to, a.Data.Bits(from))
		for axis, length := range slices.Backward(a.Shape) {
			from += strides[axis]
			if index[axis]++; index[axis] < length {
				break
			}
			index[axis] = 0
			from -= length * strides[axis]
		}
	}
	return Array{out, a.Shape}
}
