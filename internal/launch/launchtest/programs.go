package launchtest

import (
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/funcs"
	"github.com/halfulp/halfulp/internal/ir"
	"github.com/halfulp/halfulp/internal/rows"
)

// Sample builds a program whose results show any departure from the order of a fold.
type Sample struct {
	Name  string
	Build func(b *rows.Builder) []ir.Value
}

// Samples between them use every role and type, tuples, several stages, values kept from
// one stage to the next, and rare paths in the steps for elements and for rows.
var Samples = []Sample{
	{"map", func(b *rows.Builder) []ir.Value {
		x, y := b.Input(dtype.F32, rows.Element), funcs.Widen(b.Input(dtype.F16, rows.Element))
		scale, bias := b.Input(dtype.F32, rows.Scalar), b.Input(dtype.F32, rows.PerRow)
		return []ir.Value{ir.Add(ir.Mul(sine(x), scale), bias), funcs.Cast(ir.Mul(x, y), dtype.BF16), ir.Lt(x, y)}
	}},
	{"sum", func(b *rows.Builder) []ir.Value {
		return []ir.Value{sum(b.Row(), b.Input(dtype.F32, rows.Element))}
	}},
	{"stages", func(b *rows.Builder) []ir.Value {
		row := b.Row()
		x, weight := funcs.Widen(b.Input(dtype.F16, rows.Element)), funcs.Widen(b.Input(dtype.BF16, rows.Element))
		kept := sine(ir.Mul(weight, ir.Sub(x, ir.Div(sum(row, x), row.Length(dtype.F32)))))
		total := sine(ir.Mul(sum(row, kept), b.Input(dtype.F32, rows.Scalar)))
		return []ir.Value{funcs.Cast(ir.Mul(kept, total), dtype.F16), funcs.Cast(total, dtype.BF16)}
	}},
	{"tuples", func(b *rows.Builder) []ir.Value {
		row := b.Row()
		x, mask := b.Input(dtype.F64, rows.Element), b.Input(dtype.Bool, rows.Element)
		terms := []ir.Value{
			ir.Select(mask, x, b.Input(dtype.F64, rows.PerRow)),
			ir.Add(row.Column(), b.Input(dtype.I32, rows.Element)),
			b.Input(dtype.I64, rows.PerRow),
		}
		totals := row.Fold(terms, []ir.Value{terms[0].Const(1), terms[1].Const(2), terms[2].Const(3)}, func(low, high []ir.Value) []ir.Value {
			return []ir.Value{ir.FMA(high[0], 0.75, low[0]), ir.Add(ir.Mul(low[1], 3), ir.Shr(high[1], 1)), ir.Sub(ir.Shl(low[2], 2), high[2])}
		})
		return append(totals, ir.Lt(totals[0], 0), ir.Xor(mask, ir.Lt(x, totals[0])), ir.Add(row.Column(), totals[1]))
	}},
}

func sum(row rows.Row, x ir.Value) ir.Value {
	return row.Fold1(x, x.Const(0), ir.Add[ir.Value, ir.Value])
}

func sine(x ir.Value) ir.Value {
	f, _ := funcs.Lookup("sin")
	return f.Build(x.Type(), funcs.Default, []ir.Value{x})[0]
}
