package half_test

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"testing"

	"github.com/halfulp/halfulp/half"
)

// value is what the two types have in common.
type value interface {
	fmt.Stringer
	encoding.TextMarshaler
	json.Marshaler
	Bits() uint16
	Float32() float32
	Float64() float64
	IsNaN() bool
	IsInf(sign int) bool
	IsFinite() bool
	IsNormal() bool
	IsSubnormal() bool
	Signbit() bool
}

// kind holds one type's functions, and its definition for the reference.
type kind[H value] struct {
	fractionBits, bias int
	inf                uint16

	fromBits func(uint16) H
	new32    func(float32) H
	new64    func(float64) H
	round32  func(float32, half.RoundingMode) H
	round64  func(float64, half.RoundingMode) H
	parse    func(string) (H, error)
}

var (
	f16 = kind[half.Float16]{
		10, 15, 0x7c00, half.Float16FromBits, half.NewFloat16[float32], half.NewFloat16[float64],
		half.RoundFloat16[float32], half.RoundFloat16[float64], half.ParseFloat16,
	}
	bf16 = kind[half.BFloat16]{
		7, 127, 0x7f80, half.BFloat16FromBits, half.NewBFloat16[float32], half.NewBFloat16[float64],
		half.RoundBFloat16[float32], half.RoundBFloat16[float64], half.ParseBFloat16,
	}
)

const sign = 0x8000

func both(t *testing.T, onF16, onBF16 func(*testing.T)) {
	t.Helper()
	t.Run("Float16", onF16)
	t.Run("BFloat16", onBF16)
}

// exact is the value of an unsigned encoding, from the format's definition.
// Infinity's encoding gives the power of two after the largest finite value.
func (k kind[H]) exact(bits uint16) *big.Float {
	one := 1 << k.fractionBits
	exponent, significand := int(bits)/one, int(bits)%one
	if exponent > 0 {
		significand += one
	}
	x := new(big.Float).SetPrec(200).SetInt64(int64(significand))
	return x.SetMantExp(x, max(exponent, 1)-k.bias-k.fractionBits)
}

// midpoint lies halfway between an unsigned encoding and the next.
func (k kind[H]) midpoint(bits uint16) *big.Float {
	x := k.exact(bits)
	return x.SetMantExp(x.Add(x, k.exact(bits+1)), -1)
}

func toFloat64(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

// signed is the value of any encoding.
func (k kind[H]) signed(bits uint16) float64 {
	x := toFloat64(k.exact(bits &^ sign))
	switch {
	case bits&^sign > k.inf:
		return math.NaN()
	case bits&^sign == k.inf:
		x = math.Inf(1)
	}
	if bits&sign != 0 {
		return -x
	}
	return x
}

func same(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}
