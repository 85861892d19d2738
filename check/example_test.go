package check_test

import (
	"context"
	"fmt"
	"math"

	"github.com/halfulp/halfulp/check"
)

func ExampleFunc() {
	naive := func(x float32) float32 { return float32(math.Exp(float64(x))) - 1 }
	for _, span := range [][2]float64{{1, 2}, {0.001, 0.002}} {
		r, err := check.Func(context.Background(), "expm1", naive, check.Options{MaxULP: 2, Ranges: [][2]float64{span}, Samples: 50000})
		if err != nil {
			panic(err)
		}
		fmt.Printf("%v: %.0f ULP, failed: %v\n", span, r.Results[0].WorstULP, r.Failed())
	}
	// Output:
	// [1 2]: 1 ULP, failed: false
	// [0.001 0.002]: 512 ULP, failed: true
}

func ExampleRun() {
	target := check.Target{Impl: "halfulp", Functions: []string{"tanh"}, Types: []string{"f16", "bf16"}}
	r, err := check.Run(context.Background(), target, check.Options{Exhaustive: true})
	if err != nil {
		panic(err)
	}
	for _, result := range r.Results {
		fmt.Printf("%s: %d inputs, at most %.2f ULP\n", result.Type, result.Inputs, result.WorstULP)
	}
	// Output:
	// f16: 65536 inputs, at most 0.50 ULP
	// bf16: 65536 inputs, at most 0.50 ULP
}
