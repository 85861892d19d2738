package passes

import "github.com/halfulp/halfulp/internal/ir"

// GuardDivision returns the integer quotient x / y, by a division that cannot trap.
func GuardDivision(x, y ir.Value) ir.Value {
	byZero, byMinusOne := ir.Eq(y, 0), ir.Eq(y, -1)
	quotient := ir.Div(x, ir.Select(ir.Or(byZero, byMinusOne), 1, y))
	return ir.Select(byZero, 0, ir.Select(byMinusOne, ir.Neg(x), quotient))
}
