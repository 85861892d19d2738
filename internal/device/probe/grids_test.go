package probe

import (
	"fmt"
	"testing"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/grid"
	"github.com/halfulp/halfulp/internal/ir"
)

func TestScreenSeesAcrossSteps(t *testing.T) {
	sumOf := func(typ dtype.Type, term func(x ir.Value) ir.Value) *grid.Kernel {
		terms, combine := ir.NewBuilder(), ir.NewBuilder()
		return &grid.Kernel{Steps: []grid.Step{
			{Kind: grid.ElementMap, Program: terms.Finish(term(terms.Param(typ))), Args: []int{0}, Results: []int{1}},
			{Kind: grid.Fold, Program: combine.Finish(ir.Add(combine.Param(typ), combine.Param(typ))), Args: []int{1}, Results: []int{2}},
		}}
	}
	square := func(x ir.Value) ir.Value { return ir.Mul(x, x) }
	f := &Findings{name: "weak", defects: []defect{
		{operation{ir.OpMul, dtype.F32, dtype.F32}, contracts}, {operation{ir.OpAdd, dtype.F32, dtype.F32}, foldsZeros},
	}}
	for want, k := range map[string]*grid.Kernel{
		"<nil>":                             sumOf(dtype.I32, square),
		"weak has no f64":                   sumOf(dtype.F64, square),
		"weak fuses f32 products with sums": sumOf(dtype.F32, square),
		"weak simplifies f32 operations on a constant zero": sumOf(dtype.F32, func(x ir.Value) ir.Value { return x.Const(0) }),
	} {
		if got := fmt.Sprint(f.ScreenGrids([]*grid.Kernel{k})); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
