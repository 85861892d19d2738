package funcs

import "github.com/halfulp/halfulp/internal/ir"

// expansion is an unevaluated sum of floats, each about a spacing of the one before.
// It serves the rare paths that settle a rounding, and spends operations freely.
type expansion []ir.Value

// mulAdd returns a·b + c in the given number of parts. The error is a few roundings of
// the last part that the larger of a·b and c would have. c may be empty.
func mulAdd(parts int, a, b, c expansion) expansion {
	// levels[i] collects the terms of the size of part i.
	levels := make([][]ir.Value, parts)
	for i, term := range c[:min(parts, len(c))] {
		levels[i] = append(levels[i], term)
	}
	for i, x := range a {
		for j, y := range b {
			switch level := i + j; {
			case level == parts-1:
				levels[level] = append(levels[level], ir.Mul(x, y))
			case level < parts:
				product := twoProduct(x, y)
				levels[level] = append(levels[level], product.hi)
				levels[level+1] = append(levels[level+1], product.lo)
			}
		}
	}
	return gather(levels...)
}

// series evaluates a polynomial at a small x, in three parts. coefficients has a list for
// each part. From the power firstDouble on two parts are enough, and from firstSingle one.
func series(x expansion, coefficients [][]float64, firstDouble, firstSingle int) expansion {
	sum := expansion{polynomial(coefficients[0][firstSingle:]).at(x[0])}
	for i := firstSingle - 1; i >= 0; i-- {
		var term expansion
		for _, part := range coefficients {
			term = append(term, x[0].Const(part[i]))
		}
		if i >= firstDouble {
			sum = mulAdd(2, sum, x, term)
		} else {
			sum = mulAdd(3, sum, x, term)
		}
	}
	return sum
}

// gather sums terms, listed by the size of the part that they belong to.
func gather(levels ...[]ir.Value) expansion {
	var sum expansion
	var carried []ir.Value
	for i, terms := range levels {
		terms, carried = append(carried, terms...), nil
		if len(terms) == 0 {
			continue
		}
		total := terms[0]
		for _, term := range terms[1:] {
			if i == len(levels)-1 {
				total = ir.Add(total, term)
				continue
			}
			s := twoSum(total, term)
			total, carried = s.hi, append(carried, s.lo)
		}
		sum = append(sum, total)
	}
	// Up and down again puts the parts in order, even after the first has cancelled.
	order := func(i int) {
		s := twoSum(sum[i-1], sum[i])
		sum[i-1], sum[i] = s.hi, s.lo
	}
	for i := len(sum) - 1; i > 0; i-- {
		order(i)
	}
	for i := 2; i < len(sum); i++ {
		order(i)
	}
	return sum
}

// pair returns three parts as a normalised pair whose hi is correctly rounded,
// and which rounds to fewer bits as they do.
func (e expansion) pair() pair {
	rest := twoSum(e[1], e[2])
	return fastTwoSum(e[0], toOdd(rest.hi, rest.lo))
}

// snapped removes the noise from three parts near 1, where cond says that their exact
// value may be a short number: a tie, which no added precision would settle.
func (e expansion) snapped(cond ir.Value) expansion {
	const noiseRounder = 0x1.8p-66 // leaves multiples of 2^-118
	clean := func(x ir.Value) ir.Value {
		return ir.Select(ir.And(cond, ir.Lt(ir.Abs(x), noiseRounder/4)), ir.Sub(ir.Add(x, noiseRounder), noiseRounder), x)
	}
	return expansion{e[0], clean(e[1]), clean(e[2])}
}
