package ball

import (
	"math"
	"math/big"
	"math/bits"
	"sync"
)

// turn is a fraction of a whole turn in 192 bits, the highest word first. It wraps as angles do.
type turn [3]uint64

const (
	stepBits  = 9
	turnSteps = 1 << stepBits // table entries per turn

	// turnMinExp is the exponent of the least number that turnOf takes.
	turnMinExp = -9
)

// turnsPerUnit holds, for each exponent, the angle of one unit in the last place of a float64.
var turnsPerUnit = sync.OnceValue(func() []turn {
	const precision = 1280
	one := Of(1).Precise(precision)
	inverse, _ := one.Div(Pi.Like(one).Scale(1)).Big()
	digits, _ := inverse.SetMantExp(inverse, precision).Int(nil)
	table := make([]turn, 1024-turnMinExp)
	for i := range table {
		for j := range table[i] {
			word := new(big.Int).Rsh(digits, uint(precision-(i+turnMinExp-52)-64*(j+1)))
			table[i][j] = word.And(word, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
		}
	}
	return table
})

// turnOf returns |x| radians within 2^-138 of a turn.
func turnOf(perUnit []turn, x float64) turn {
	encoded := math.Float64bits(x)
	units, unit := encoded&(1<<52-1)|1<<52, &perUnit[int(encoded>>52&0x7ff)-1023-turnMinExp]
	fromLast, last := bits.Mul64(units, unit[2])
	fromMiddle, middle := bits.Mul64(units, unit[1])
	middle, carry := bits.Add64(middle, fromLast, 0)
	return turn{units*unit[0] + fromMiddle + carry, middle, last}
}

// split returns the nearest step, and the rest in steps, as a sum of three floats within 2^-144 of it.
func (t turn) split() (step int, rest [3]float64) {
	return int((t[0] + 1<<(63-stepBits)) >> (64 - stepBits)), [3]float64{
		float64(int64(t[0]<<stepBits)>>16) * 0x1p-48,
		float64(int64((t[0]<<(48+stepBits)|t[1]>>(16-stepBits))>>16)) * 0x1p-96,
		float64(int64((t[1]<<(32+stepBits)|t[2]>>(32-stepBits))>>16)) * 0x1p-144,
	}
}
