package ptx

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/halfulp/halfulp/internal/device"
	"github.com/halfulp/halfulp/internal/device/cpu"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/funcs"
	"github.com/halfulp/halfulp/internal/grid"
	"github.com/halfulp/halfulp/internal/launch/launchtest"
)

// recorder is the host's engine, but asks for the kernels that a GPU would get, and keeps them.
type recorder struct {
	device.Engine
	kernels []*grid.Kernel
}

func (r *recorder) Alignment() int { return Alignment }

func (r *recorder) CompileGrids(kernels []*grid.Kernel) ([]device.GridKernel, error) {
	r.kernels = append(r.kernels, kernels...)
	return r.Engine.CompileGrids(kernels)
}

func gridTexts(t *testing.T, o Options, samples []launchtest.Sample, cases ...launchtest.Case) []string {
	t.Helper()
	host, err := cpu.Open("")
	if err != nil {
		t.Fatal(err)
	}
	r := &recorder{Engine: host}
	launchtest.Agree(t, r, samples, cases)
	texts := make([]string, len(r.kernels))
	for i, k := range r.kernels {
		if texts[i], _, err = CompileGrid(k, o); err != nil {
			t.Fatal(err)
		}
	}
	return texts
}

func TestGridsAssemble(t *testing.T) {
	for _, o := range []Options{{SM: 90}, {SM: 75, Wide: true, Threads: 512, Vectors: 1, Registers: 64}} {
		texts := map[string]string{}
		for i, text := range gridTexts(t, o, launchtest.Samples, launchtest.Few...) {
			texts[fmt.Sprint("grid", i)] = text
		}
		assembleTexts(t, texts, o.SM)
	}
}

func TestRowIsReadAndWrittenOnceInWholeVectors(t *testing.T) {
	softmax, _ := funcs.LookupRow("softmax")
	for _, typ := range dtype.Floats {
		texts := gridTexts(t, Options{Vectors: 4}, []launchtest.Sample{launchtest.Function(softmax, typ)},
			launchtest.Case{Shape: []int{2, 4096}, Layout: launchtest.Contiguous})
		text := strings.Join(texts, "")
		loads := strings.Count(text, "ld.global.") - strings.Count(text, "ld.global.nc") // tables aside
		if stores, whole := strings.Count(text, "st.global."), strings.Count(text, ".global.v"); loads != 4 || stores != 4 || whole != 8 {
			t.Errorf("%v: %d loads and %d stores, %d of them vectors; want 4, 4 and 8", typ, loads, stores, whole)
		}
	}
}

func TestReciprocalDivides(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, width := range []int{32, 64} {
		largest := uint64(1)<<(width-1) - 1
		for range 100_000 {
			d := min(max(uint64(1)<<r.IntN(width)+r.Uint64N(3)-1, 1), largest)
			if r.IntN(2) == 0 {
				d = 1 + r.Uint64N(d)
			}
			multiplier, shift := reciprocal(d, width == 64)
			for _, n := range []uint64{0, d - 1, d, largest, largest/d*d - 1, r.Uint64N(largest)} {
				high, _ := bits.Mul64(2*n, multiplier<<(64-width))
				if got := high >> shift; got != n/d {
					t.Fatalf("%d/%d in %d bits gives %d", n, d, width, got)
				}
			}
		}
	}
}

func TestWideIndicesAreForLargeGridsAndLongReaches(t *testing.T) {
	if math.MaxInt == math.MaxInt32 {
		t.Skip("no grid is that large here")
	}
	operand := func(strides ...int) []grid.Operand { return []grid.Operand{{Strides: strides}} }
	for i, c := range []struct {
		shape, strides []int
		want           bool
	}{
		{[]int{1 << 15, 1 << 15}, []int{1 << 15, 1}, false},
		{[]int{1 << 16, 1 << 15}, []int{0, 1}, true},
		{[]int{3, 8}, []int{-1 << 30, 1}, true},
	} {
		if got := NeedsWide(c.shape, operand(0, 0), operand(c.strides...)); got != c.want {
			t.Errorf("case %d gives %v", i, got)
		}
	}
}
