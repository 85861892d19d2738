//go:build !noasm

package scalar

import "testing"

func TestBitsWithoutAssembly(t *testing.T) {
	defer func(was bool) { hasFMA = was }(hasFMA)
	hasFMA = false
	compareAll(t)
}
