package funcs

import (
	"math"

	"github.com/halfulp/halfulp/internal/ir"
)

func init() {
	precise := logScale{&log2OfE}
	define(&Func{Name: "log2", GoName: "Log2", Doc: "sets dst to the binary logarithm of x", method: algorithms[ir.Value]{
		fast32:    logarithm(func(bits ir.Value) ir.Value { return log2Kernel32(bits, log2Fast32) }),
		default32: logarithm(log2Default32Kernel),
		half:      halfLogarithm(log2Kernel32, halfFits{log2F16, log2BF16}),
		wide32:    log2ByCells.wide32, wideError: cellWideError, wideNormal: true,
		fast64: log2ByCells.fast64(), default64: logarithmByCells(log2Default64Kernel),
		pair64: precise.pair64, correct64: precise.correct64,
	}})
}

func log2Kernel32(bits ir.Value, q polynomial) ir.Value {
	o := splitOctave(bits, math.Sqrt2/2)
	f := ir.Sub(o.mantissa, 1)
	return ir.FMA(f, q.at(f), o.exponent)
}

// log2Leading returns whole + r/ln 2 as a pair, and the factor of r that log2(1+r) adds to it.
func log2Leading(whole, r ir.Value, q polynomial) (sum pair, rest ir.Value) {
	slope := log2OfE.in(r)
	return fastTwoFMA(r, r.Const(slope[0]), whole), ir.FMA(r, q.at(r), slope[1])
}

// log2Default32Kernel starts its octave at 2/3, which keeps f/ln 2 under a half.
func log2Default32Kernel(bits ir.Value) ir.Value {
	o := splitOctave(bits, 2.0/3)
	f := ir.Sub(o.mantissa, 1)
	sum, rest := log2Leading(o.exponent, f, log2Default32)
	return ir.Add(sum.hi, ir.FMA(f, rest, sum.lo))
}

// log2Default64Kernel rounds nothing above 1/25 of the result before the last addition.
func log2Default64Kernel(c cell) ir.Value {
	sum, rest := log2Leading(ir.Add(c.exponent, ir.Lookup(cellBinaryHeads, c.index)), c.r, log2Default64)
	return ir.Add(sum.hi, ir.FMA(c.r, rest, ir.Add(sum.lo, ir.Lookup(cellBinaryTails, c.index))))
}
