package funcs

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir"
)

// TestLogOfPair takes the logarithm of an exact square, which is twice that of its root.
func TestLogOfPair(t *testing.T) {
	for typ, limit := range map[dtype.Type]float64{dtype.F32: 0x1p-30, dtype.F64: 0x1p-65} {
		xs := drawn(manyInputs, func(r *rand.Rand) float64 {
			if r.IntN(4) == 0 {
				return math.Ldexp(1+r.Float64(), r.IntN(100)-36)
			}
			return 1 + math.Ldexp(r.Float64()-0.5, -r.IntN(1+r.IntN(typ.Precision())))
		})
		got := partsOf(t, xs, func(x ir.Value) expansion {
			y := logOfPair(twoProduct(Cast(x, typ), Cast(x, typ)))
			return expansion{Cast(y.hi, dtype.F64), Cast(y.lo, dtype.F64)}
		})
		want := partsOf(t, xs, func(x ir.Value) expansion { return logParts(Cast(Cast(x, typ), dtype.F64)) })
		for _, w := range want {
			w.Mul(w, big.NewFloat(2))
		}
		assertWithin(t, "logOfPair in "+typ.String(), xs, got, want, limit)
	}
}
