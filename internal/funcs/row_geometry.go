package funcs

import (
	"errors"

	"github.com/halfulp/halfulp/internal/ir"
	"github.com/halfulp/halfulp/internal/rows"
)

func init() {
	two := []RowArg{{"x", RowData}, {"y", RowData}}
	defineRows(
		&RowFunc{
			Name: "dot", GoName: "Dot", Args: two, Reduces: true, tiered: true,
			Doc: "sets dst to the dot product of each row of x with that of y. " +
				"The products are not rounded, and nothing overflows or underflows on the way",
			build: ofRows(rowCall.dot),
		},
		&RowFunc{
			Name: "cross", GoName: "Cross", Args: two, checkColumns: threeOrFour,
			Doc: "sets dst to the cross product of each row of x with that of y, with no overflow or underflow on the way. " +
				"Rows have 3 or 4 columns; a fourth is ignored, and is 0 in dst",
			build: ofRows(rowCall.cross),
		},
		&RowFunc{
			Name: "length", GoName: "Length", Reduces: true, tiered: true,
			Doc: "sets dst to the Euclidean length of each row of x, with no overflow or underflow on the way. " +
				"That is +Inf if an element is infinite, even if another is NaN",
			build: ofRow(rowCall.length),
		},
		&RowFunc{
			Name: "distance", GoName: "Distance", Args: two, Reduces: true, tiered: true,
			Doc: "sets dst to the Euclidean length of each row of x - y, with no overflow or underflow on the way. " +
				"That is +Inf if a difference is infinite, even if another is NaN",
			build: ofRows(rowCall.distance),
		},
		&RowFunc{
			Name: "normalize", GoName: "Normalize", tiered: true,
			Doc: "sets dst to each row of x divided by its length, with no overflow or underflow on the way. " +
				"A row of zeros is kept, and one with a NaN becomes all NaN. " +
				"In a row with infinities, they count as ±1 and the other elements as ±0",
			build: ofRow(rowCall.normalize),
		},
	)
}

func ofRows(f func(c rowCall, x, y ir.Value) ir.Value) func(rowCall, []ir.Value) ir.Value {
	return func(c rowCall, args []ir.Value) ir.Value { return f(c, args[0], args[1]) }
}

func threeOrFour(class rows.Class) error {
	if class != 3 && class != 4 {
		return errors.New("takes rows of 3 or 4 columns")
	}
	return nil
}

// element returns the value that x has in column k.
func (c rowCall) element(x ir.Value, k int) ir.Value {
	bits := ir.Select(ir.Eq(c.Column(), k), ir.Bits(x), 0)
	return ir.FromBits(c.Fold1(bits, bits.Const(0), ir.Or))
}

func (c rowCall) dot(x, y ir.Value) ir.Value { return c.sum(ir.Mul(x, y)) }

func (c rowCall) cross(x, y ir.Value) ir.Value {
	z := x.Const(0)
	for k := range 3 {
		i, j := (k+1)%3, (k+2)%3
		z = ir.Select(ir.Eq(c.Column(), k), ir.Sub(ir.Mul(c.element(x, i), c.element(y, j)), ir.Mul(c.element(x, j), c.element(y, i))), z)
	}
	return z
}

func (c rowCall) length(x ir.Value) ir.Value { return ir.Sqrt(c.dot(x, x)) }

func (c rowCall) distance(x, y ir.Value) ir.Value { return c.length(ir.Sub(x, y)) }

func (c rowCall) normalize(x ir.Value) ir.Value {
	return ir.Mul(x, ir.Select(ir.Eq(c.length(x), 0), 1, ir.Div(1, c.length(x))))
}
