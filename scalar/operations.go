package scalar

import "math"

// These are the operations that generated code needs and Go has no operator for.
// Each means what it does in the portable back end. Integers travel unsigned.

func bits32(x float32) uint32 { return math.Float32bits(x) }
func bits64(x float64) uint64 { return math.Float64bits(x) }
func from32(b uint32) float32 { return math.Float32frombits(b) }
func from64(b uint64) float64 { return math.Float64frombits(b) }

func pick[T any](condition bool, a, b T) T {
	if condition {
		return a
	}
	return b
}

func abs32(x float32) float32 { return from32(bits32(x) &^ (1 << 31)) }
func abs64(x float64) float64 { return math.Abs(x) }

// Unlike Go's min and max, these four give b beside a NaN, and for a pair of zeros.

func min32(a, b float32) float32 { return pick(a < b, a, b) }
func min64(a, b float64) float64 { return pick(a < b, a, b) }
func max32(a, b float32) float32 { return pick(a > b, a, b) }
func max64(a, b float64) float64 { return pick(a > b, a, b) }

func minInt32(a, b uint32) uint32 { return uint32(min(int32(a), int32(b))) }
func minInt64(a, b uint64) uint64 { return uint64(min(int64(a), int64(b))) }
func maxInt32(a, b uint32) uint32 { return uint32(max(int32(a), int32(b))) }
func maxInt64(a, b uint64) uint64 { return uint64(max(int64(a), int64(b))) }

func sar32(a, count uint32) uint32 { return uint32(int32(a) >> count) }
func sar64(a, count uint64) uint64 { return uint64(int64(a) >> count) }
func mulHi(a, b uint32) uint32     { return uint32(uint64(a) * uint64(b) >> 32) }

func saturate32(x float64) uint32 {
	if x != x {
		return 0
	}
	return uint32(int32(min64(max64(x, math.MinInt32), math.MaxInt32)))
}

// fused32 returns a*b + c, rounded once. The product is exact in float64, so it makes no
// difference whether Go fuses it. Rounding the sum twice can only go wrong if it lands on
// a float32 midpoint, so such a sum moves toward the exact one.
func fused32(a, b, c float32) float32 {
	const belowMidpointBit = 1<<28 - 1
	product, addend := float64(a)*float64(b), float64(c)
	sum := product + addend
	if bits := bits64(sum); bits&belowMidpointBit == 0 {
		part := sum - product
		if lost := (product - (sum - part)) + (addend - part); math.Abs(lost) > 0 {
			sum = from64(pick((lost > 0) == (sum > 0), bits+1, bits-1))
		}
	}
	return float32(sum)
}
