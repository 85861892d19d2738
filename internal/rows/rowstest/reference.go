// Package rowstest evaluates row programs as they are defined, for tests to compare with.
package rowstest

import (
	"math"
	"slices"

	"github.com/halfulp/halfulp/internal/backend/portable"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir"
	"github.com/halfulp/halfulp/internal/ir/irtest"
	"github.com/halfulp/halfulp/internal/rows"
)

// Reference runs p, unoptimised and in plain Go, on count rows. An Element input has an
// element for each column of each row, a PerRow one for each row, and a Scalar just one.
// Each output has an element for each column, or one for each row if there are no columns.
func Reference(p *rows.Program, count, columns int, inputs ...dtype.Slice) []dtype.Slice {
	width := max(columns, 1)
	args := make([]dtype.Slice, len(p.Roles))
	fill := func(param int, bits func(row, column int) uint64) {
		for i := range args[param].Len {
			args[param].SetBits(i, bits(i/width, i%width))
		}
	}
	for i, role := range p.Roles {
		t, n := p.Lanes.Params[i].Type, count*width
		if p.Lanes.Params[i].Uniform {
			n = 1
		}
		args[i] = dtype.Make(t, n)
		switch {
		case role == rows.PerRow:
			fill(i, func(row, _ int) uint64 { return inputs[0].Bits(row) })
		case role.IsInput():
			copy(args[i].Bytes(), inputs[0].Bytes())
		case role == rows.Column:
			fill(i, func(_, column int) uint64 { return uint64(column) })
		case role == rows.Length && t == dtype.F32:
			args[i].SetBits(0, uint64(math.Float32bits(float32(columns))))
		case role == rows.Length:
			args[i].SetBits(0, math.Float64bits(float64(columns)))
		}
		if role.IsInput() {
			inputs = inputs[1:]
		}
	}
	for _, f := range p.Folds {
		results := irtest.Reference(p.Lanes, count*width, args)
		totals := make([][]uint64, count)
		for row := range totals {
			terms := make([][]uint64, columns)
			for j := range terms {
				for _, term := range f.Terms {
					terms[j] = append(terms[j], results[term].Bits(row*columns+j))
				}
			}
			totals[row] = rows.Reduce(terms, func(low, high []uint64) []uint64 { return Evaluate(f.Combine, slices.Concat(low, high)) })
		}
		for i, param := range f.Totals {
			fill(param, func(row, _ int) uint64 { return totals[row][i] })
		}
	}
	return irtest.Reference(p.Lanes, count*width, args)[:p.Outputs]
}

// Evaluate runs a lane program on the encodings of one element.
func Evaluate(p *ir.Program, args []uint64) []uint64 {
	values := make([]uint64, len(p.Nodes), len(p.Nodes)+len(p.Results))
	var operands [3]uint64
	for id := range p.Nodes {
		switch n := &p.Nodes[id]; n.Op {
		case ir.OpConst:
			values[id] = n.Imm
		case ir.OpParam:
			values[id] = args[n.Imm]
		default:
			for i, arg := range n.Operands() {
				operands[i] = values[arg]
			}
			arity := n.Op.Arity()
			values[id] = portable.Eval(n, p.TypeOf(n.Args[arity-1]), operands[:arity]...)
		}
	}
	results := values[len(values):]
	for _, id := range p.Results {
		results = append(results, values[id])
	}
	return results
}
