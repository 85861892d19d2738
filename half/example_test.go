package half_test

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/halfulp/halfulp/half"
)

func Example() {
	h, b := half.NewFloat16(math.Pi), half.NewBFloat16(math.Pi)
	fmt.Printf("%v is %.6f, bits %#04x\n", h, h, h.Bits())
	fmt.Printf("%v is %.6f, bits %#04x\n", b, b, b.Bits())
	// Output:
	// 3.14 is 3.140625, bits 0x4248
	// 3.14 is 3.140625, bits 0x4049
}

func ExampleRoundFloat16() {
	for _, mode := range []half.RoundingMode{half.ToNearestEven, half.ToZero, half.Truncate} {
		fmt.Println(mode, half.RoundFloat16(65535.0, mode), half.RoundFloat16(65536.0, mode))
	}
	// Output:
	// ToNearestEven +Inf +Inf
	// ToZero 65504 65504
	// Truncate 65504 +Inf
}

func ExampleParseFloat16() {
	fmt.Println(half.ParseFloat16("0x1.6ap-1"))
	fmt.Println(half.ParseFloat16("1e5"))
	// Output:
	// 0.707 <nil>
	// +Inf strconv.ParseFloat16: parsing "1e5": value out of range
}

func ExampleAsFloat16s() {
	type otherHalf uint16 // as another package may define it
	weights := []otherHalf{0x3c00, 0xc000}

	view := half.AsFloat16s(weights)
	view[0] = half.NewFloat16(0.5)
	fmt.Printf("%v %#x\n", view, half.AsBits[otherHalf](view))
	// Output: [0.5 -2] [0x3800 0xc000]
}

func ExampleFloat16_MarshalJSON() {
	data, err := json.Marshal([]half.Float16{half.NewFloat16(0.1), half.NewFloat16(1e9), half.NewFloat16(math.NaN())})
	fmt.Println(string(data), err)
	// Output: [0.1,"Infinity","NaN"] <nil>
}
