package ball

import (
	"math"
	"math/cmplx"
)

func init() {
	add := func(name string, onBalls func(Real) Real, onComplex func(complex128) complex128) {
		op := operations[0]
		op.name, op.real, op.complex = name, onBalls, onComplex
		operations = append(operations, op)
	}
	add("sin", Real.Sin, cmplx.Sin)
	add("cos", Real.Cos, cmplx.Cos)
	add("sinpi", Real.SinPi, func(z complex128) complex128 { return cmplx.Sin(math.Pi * z) })
	add("cospi", Real.CosPi, func(z complex128) complex128 { return cmplx.Cos(math.Pi * z) })
}
