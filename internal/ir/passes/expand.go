package passes

import "github.com/halfulp/halfulp/internal/ir"

// GuardDivision returns the integer quotient x / y, by a division that cannot trap.
func GuardDivision(x, y ir.Value) ir.Value {
	byZero, byMinusOne := ir.Eq(y, 0), ir.Eq(y, -1)
	quotient := ir.Div(x, ir.Select(ir.Or(byZero, byMinusOne), 1, y))
	return ir.Select(byZero, 0, ir.Select(byMinusOne, ir.Neg(x), quotient))
}

// SelectExtreme returns OpMin, OpMax, OpMinU or OpMaxU as the comparison and select that define it.
func SelectExtreme(op ir.Op, x, y ir.Value) ir.Value {
	switch {
	case op == ir.OpMin:
		return ir.Select(ir.Lt(x, y), x, y)
	case op == ir.OpMinU:
		return ir.Select(ir.LtU(x, y), x, y)
	case op == ir.OpMaxU:
		return ir.Select(ir.LtU(x, y), y, x)
	case x.Type().IsInt(): // shares its comparison with the minimum
		return ir.Select(ir.Lt(x, y), y, x)
	}
	return ir.Select(ir.Gt(x, y), x, y)
}
