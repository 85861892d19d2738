package scalar_test

import (
	"fmt"

	"github.com/halfulp/halfulp/scalar"
)

func Example() {
	var x float32 = 0.5
	fmt.Println(scalar.Sin(x))
	fmt.Println(scalar.Pown(1.5, 3))
	fmt.Println(scalar.Frexp(48.0))

	type meters float32
	fmt.Printf("%#v is a %[1]T\n", scalar.Hypot(meters(3), 4))
	// Output:
	// 0.47942555
	// 3.375
	// 0.75 6
	// 5 is a scalar_test.meters
}
