package tolerance

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/halfulp/halfulp/internal/dtype"
)

// RoundUp returns the least decimal of so many digits that reads back as x or more.
func RoundUp(x float64, digits int) float64 {
	if x == 0 || math.IsInf(x, 0) {
		return x
	}
	text := strconv.FormatFloat(x, 'e', digits-1, 64)
	if nearest, _ := strconv.ParseFloat(text, 64); nearest >= x {
		return nearest
	}
	mantissa, exponent, _ := strings.Cut(strings.Replace(text, ".", "", 1), "e")
	whole, _ := strconv.Atoi(mantissa)
	power, _ := strconv.Atoi(exponent)
	above, _ := strconv.ParseFloat(strconv.Itoa(whole+1)+"e"+strconv.Itoa(power-digits+1), 64)
	return above
}

// Allows reports whether got, a value of type t, is within b of the exact value, of which want is the nearest float64.
func (b Bound) Allows(t dtype.Type, got, want float64) bool {
	if !(math.Abs(got) < inf && math.Abs(want) < inf) {
		return false
	}
	size := math.Nextafter(math.Abs(want), inf)
	allowed := big.NewFloat(min(b.Delta, mulUp(b.ULP, grid{t}.ulp(size)))).SetPrec(exactBits)
	slack := big.NewFloat(grid{dtype.F64}.ulp(size))
	allowed.Add(allowed, slack.SetMantExp(slack, -1))
	distance := big.NewFloat(got).SetPrec(exactBits)
	return distance.Sub(distance, big.NewFloat(want)).Abs(distance).Cmp(allowed) <= 0
}

// exactBits holds the sum of any two float64.
const exactBits = 2200
