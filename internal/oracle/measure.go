package oracle

import (
	"math"

	"github.com/halfulp/halfulp/internal/oracle/ball"
)

// Unit returns the exponent of one ULP at the exact value.
func (a *Answer) Unit() int { return a.unit }

// Approximate returns the exact value as nearly as a float64 can hold it.
func (a *Answer) Approximate() float64 { return ball.Ldexp(a.nearest+a.offset, a.unit) }

// AbsoluteError returns |got - exact|, which is +Inf or NaN unless both are finite. Unlike an
// error in ULP, it does not overflow beside an exact zero.
func (a *Answer) AbsoluteError(got float64) float64 {
	return math.Abs(got - ball.Ldexp(a.nearest, a.unit) - ball.Ldexp(a.offset, a.unit))
}
