package ulp_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/halfulp/halfulp/ulp"
)

type recorder struct{ strings.Builder }

func (*recorder) Helper() {}

func (r *recorder) Errorf(format string, args ...any) { _, _ = fmt.Fprintf(r, format, args...) }

func TestAssertions(t *testing.T) {
	var r recorder
	check := func(held bool, want string) {
		t.Helper()
		if got := r.String(); held != (want == "") || held != (got == "") || !strings.Contains(got, want) {
			t.Errorf("held is %v, and the message is %q; want %q", held, got, want)
		}
		r.Reset()
	}
	check(ulp.Assert[float32](&r, 1+0x1p-23, 1, 2), "")
	check(ulp.Assert[float32](&r, 1+0x1p-23, 1, 1), "got f32 1.0000001 (0x1.000002p+0), want 1 (0x1p+0): off by 2 ULP; limit 1 ULP")
	check(ulp.Assert(&r, 0.0, negZero, 1e9), "got f64 0, want -0: wrong sign of zero")
	check(ulp.Assert(&r, nan, 1, 1e9), "only one is NaN")
	check(ulp.Assert(&r, 1.0, inf, 1e9), "missed infinity")
	check(ulp.Assert(&r, 1.0, 1, nan), "limit NaN")

	check(ulp.AssertBig(&r, 1.5, big.NewFloat(1.5), 0), "")
	check(ulp.AssertBig(&r, 1.5, nil, 1), "want nan: only one is NaN")
	check(ulp.AssertBig(&r, 1.5, big.NewFloat(1.5+0x1p-52), 0.5), "want 1.5000000000000002220446 (0x1.80000000000010000000p+00): off by 1 ULP")
	check(ulp.AssertBig(&r, 1.5, new(big.Float).SetMantExp(big.NewFloat(1), 1e9), 1), "p+1000000000")

	ones := []float64{1, 1, 1, 1, 1, 1, 1, 1}
	check(ulp.AssertSlice(&r, ones, ones, 0), "")
	check(ulp.AssertSlice(&r, ones[1:], ones, 0), "got 7 elements, want 8")
	check(ulp.AssertSlice(&r, []float32{1, 2}, ones[:2], 1), "1 of 2 elements exceed 1 ULP:\n[1] got f32 2 ")
	check(ulp.AssertSlice(&r, []float32{1, 2, 2, 2, 2, 2, 9, 2}, ones, 1), "and 2 more\nworst: [6] got f32 9 ")
}
