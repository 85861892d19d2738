package ulp_test

import (
	"fmt"
	"math"
	"math/big"

	"github.com/halfulp/halfulp/half"
	"github.com/halfulp/halfulp/ulp"
)

func ExampleError() {
	fmt.Printf("%.3f\n", ulp.Error(float32(math.Pi), math.Pi))
	fmt.Printf("%.3f\n", ulp.Error(half.NewFloat16(3.15), math.Pi))
	// Output:
	// 0.367
	// 4.505
}

func ExampleErrorBig() {
	want := new(big.Float).SetPrec(200).Sqrt(big.NewFloat(2))
	fmt.Printf("%.3f\n", ulp.ErrorBig(math.Sqrt(2), want))
	// Output: 0.435
}

func ExampleAssertSlice() {
	t := new(recorder) // in a test, its *testing.T
	ulp.AssertSlice(t, []float32{0.1, 0.75000006}, []float64{0.1, 0.75}, 0.5)
	fmt.Println(t)
	// Output:
	// 1 of 2 elements exceed 0.5 ULP:
	// [1] got f32 0.75000006 (0x1.800002p-1), want 0.75 (0x1.8p-1): off by 1 ULP
}
