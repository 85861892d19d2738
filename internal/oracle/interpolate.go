package oracle

import (
	"math/rand/v2"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/oracle/ball"
)

// OpenCL defines these two by formulas. Their exact value is what the formula gives with every
// step rounded to the type, not what it would give in real numbers. A step rounded first to
// float64 and then to a narrower type is rounded as if once.
func init() {
	register(Function{Name: "mix", Args: ternary, Results: []Result{exactResult(Float, mixByFormula)}, Draw: drawMix})
	register(Function{Name: "smoothstep", Args: ternary, Results: []Result{exactResult(Float, smoothstepByFormula)}, Draw: drawSmoothstep})
}

func mixByFormula(t dtype.Type, x, y, a float64) float64 {
	return roundTo(t, x+roundTo(t, float64(roundTo(t, y-x)*a)))
}

func smoothstepByFormula(t dtype.Type, edge0, edge1, x float64) float64 {
	share := lesser(greater(roundTo(t, roundTo(t, x-edge0)/roundTo(t, edge1-edge0)), 0), 1)
	return roundTo(t, roundTo(t, share*share)*roundTo(t, 3-2*share))
}

// drawMix draws ends of like size, and a share that is mostly between 0 and 1.
func drawMix(t dtype.Type, r *rand.Rand) Args {
	size, share := anyPositive(t, r), Uniform(r, -0.125, 1.125)
	if r.IntN(4) == 0 {
		share = ball.Ldexp(share, -r.IntN(-leastExp(t)))
	}
	return Args{size * Uniform(r, -1, 1), size * Uniform(r, -1, 1), share}
}

func drawSmoothstep(t dtype.Type, r *rand.Rand) Args {
	a := drawMix(t, r)
	if r.IntN(4) == 0 {
		a[0] = 0 // only then can the share be tiny
	}
	return Args{a[0], a[1], mixByFormula(dtype.F64, a[0], a[1], a[2])}
}
