package funcs

import (
	"math"
	"math/bits"

	"github.com/halfulp/halfulp/internal/ir"
)

// The sines that are more precise than their type. They cut the turn into short steps,
// and look up the sine and cosine of the nearest.

// fineAngle is a whole number of steps, in the low bits of index, plus r radians,
// which is at most half a step and nearly normalised.
type fineAngle struct {
	index ir.Value
	r     pair
}

func turnSines(x ir.Value) tableParts { return byType(x, turnSines32, turnSines64) }

func stepsPerQuarter(x ir.Value) int { return len(turnSines(x)[0].Bits) / 4 }

// refined cuts the remainder into steps as well.
func (a angle) refined() fineAngle {
	r, count := a.r.hi, stepsPerQuarter(a.index)
	sum := ir.FMA(r, float64(count)*(2/math.Pi), rounder(r))
	steps := ir.Mul(ir.Sub(sum, rounder(r)), -1/float64(count))
	length := halfPiFromBelow.in(r)
	return fineAngle{
		ir.Add(ir.Shl(a.index, bits.TrailingZeros(uint(count))), ir.Bits(sum)),
		fastTwoSum(ir.FMA(steps, length[0], r), ir.FMA(steps, length[1], a.r.lo)),
	}
}

// fineHalfTurns returns the angle πx, for any x.
func fineHalfTurns(x ir.Value) fineAngle {
	index, rest := splitHalfTurns(x, float64(2*stepsPerQuarter(x)))
	return fineAngle{index, pi.pair(x).times(rest)}
}

// splitHalfTurns splits x exactly into a count of steps of 1/perUnit, which is right
// modulo a whole turn, and the rest. That is NaN unless x is finite.
func splitHalfTurns(x ir.Value, perUnit float64) (index, rest ir.Value) {
	withinTurn := ir.FMA(ir.RoundEven(ir.Mul(x, 0.5)), -2, x)
	sum := ir.FMA(withinTurn, perUnit, rounder(x))
	return ir.Bits(sum), ir.FMA(ir.Sub(sum, rounder(x)), -1/perUnit, withinTurn)
}

// sin is normalised. Its relative error, near 2^-30 in F32 and 2^-63 in F64, comes from
// rounding the term in r², which is at most 2^-8 and 2^-12 of the result.
func (a fineAngle) sin() pair {
	r, sines := a.r.hi, turnSines(a.index)
	sin, cos := sines.lookup(a.index), sines.lookup(a.quarterOn().index)
	z := ir.Mul(r, r)
	odd := ir.Mul(r, byType(r, sinStep32, sinStep64).at(z))
	curve := ir.FMA(sin[0], byType(r, cosStep32, cosStep64).at(z), ir.Mul(cos[0], odd))
	line := fastTwoFMA(cos[0], r, sin[0])
	slope := ir.FMA(ir.Neg(sin[0]), r, cos[0])
	tails := ir.FMA(slope, a.r.lo, ir.Add(ir.FMA(cos[1], r, sin[1]), line.lo))
	return fastTwoSum(line.hi, ir.FMA(z, curve, tails))
}

func (a fineAngle) cos() pair { return a.quarterOn().sin() }

func (a fineAngle) tan() pair { return a.sin().div(a.cos()).normalised() }

func (a fineAngle) quarterOn() fineAngle {
	return fineAngle{ir.Add(a.index, stepsPerQuarter(a.index)), a.r}
}

// sinPiPair returns sin(πx), normalised, as precisely as fineAngle.sin unless it is near
// underflow. It is a zero of either sign at whole x, and NaN unless x is finite.
func sinPiPair(x ir.Value) pair { return fineHalfTurns(x).sin() }
