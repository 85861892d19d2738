package funcs_test

import (
	"math"
	"slices"
	"testing"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/funcs"
)

// A quotient that overflows must give the same in a whole vector as in a tail.
func TestFmodOfHugeQuotientAtEveryLength(t *testing.T) {
	fmod, _ := funcs.Lookup("fmod")
	for _, p := range presentPaths() {
		for _, tier := range funcs.Tiers {
			k, err := p.device.Compile(fmod.Program(dtype.F64, tier))
			if err != nil {
				t.Fatal(err)
			}
			for n := 1; n <= 70; n++ {
				filled := func(x float64) dtype.Slice { return dtype.Wrap(dtype.F64, slices.Repeat([]float64{x}, n)) }
				got := filled(math.NaN())
				if err := k.Run([]dtype.Slice{got}, []dtype.Slice{filled(1e308), filled(0.5)}); err != nil {
					t.Fatal(err)
				}
				for i := range n {
					if got.Bits(i) != 0 {
						t.Fatalf("%s, %v: element %d of %d has the bits %#x, want +0", p.name, tier, i, n, got.Bits(i))
					}
				}
			}
			if err := k.Close(); err != nil {
				t.Fatal(err)
			}
		}
	}
}
