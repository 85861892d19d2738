package probe

import (
	"errors"
	"strings"
	"testing"

	"github.com/halfulp/halfulp/internal/backend/csource"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir"
	"github.com/halfulp/halfulp/internal/ir/irtest"
)

// spoiling is a device that is exact, but for one bit in the results of an f32 operation.
func spoiling(op ir.Op) Runner {
	return func(p *ir.Program, options csource.Options, results, args []dtype.Slice) error {
		for i, exact := range irtest.Reference(p, results[0].Len, args) {
			copy(results[i].Bytes(), exact.Bytes())
			if n := p.Nodes[p.Results[i]]; n.Op == op && n.Type == dtype.F32 && !options.EmulateDivide32 {
				results[i].SetBits(ordinaryLen-1, exact.Bits(ordinaryLen-1)^1)
			}
		}
		return nil
	}
}

func TestFindings(t *testing.T) {
	for _, tt := range []struct {
		spoiled          ir.Op
		hasF64           bool
		summary, refusal string
	}{
		{ir.OpConst, true, "runs every function", ""},
		{ir.OpConst, false, "has no f64", "fake has no f64"},
		{ir.OpDiv, true, "runs every function; emulates f32 div", ""},
		{ir.OpCeil, true, "has an inexact f32 ceil", ""},
		{ir.OpFloor, true, "has an inexact f32 floor", "fake has an inexact f32 floor"},
	} {
		f, err := Examine("fake", tt.hasF64, spoiling(tt.spoiled))
		if err != nil {
			t.Fatal(err)
		}
		b := ir.NewBuilder()
		refusal := ""
		if err := f.Refusal(b.Finish(ir.Floor(b.Param(dtype.F32)), ir.Sqrt(b.Param(dtype.F64)))); err != nil {
			refusal = err.Error()
		}
		if !strings.HasSuffix(f.String(), tt.summary) || refusal != tt.refusal {
			t.Errorf("%+v: the device %v, and refuses with %q", tt, f, refusal)
		}
	}
}

func TestFailedRunIsAnError(t *testing.T) {
	failure := errors.New("lost")
	_, err := Examine("fake", true, func(*ir.Program, csource.Options, []dtype.Slice, []dtype.Slice) error { return failure })
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}
