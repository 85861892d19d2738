package cuda

import (
	"fmt"
	"testing"

	"github.com/halfulp/halfulp/internal/backend/ptx"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir"
	"github.com/halfulp/halfulp/internal/ir/irtest"
)

func TestPrimitivesAgree(t *testing.T) {
	d := open(t)
	for name, p := range irtest.Primitives() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := load(t, d, p, ptx.Options{})
			irtest.Agree(t, p, k.Run, 50_021, 1, dtype.Make)
			irtest.Agree(t, p, resident(t, k, 1), 10_007, 2, dtype.Make)
		})
	}
}

func TestRandomProgramsAgree(t *testing.T) {
	d := open(t)
	shapes := []ptx.Options{{}, {SM: ptx.MinSM}, {Threads: 96, Vectors: 2}}
	for seed := range uint64(48) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			p := irtest.Random(seed, 20+5*int(seed))
			irtest.Agree(t, p, load(t, d, p, shapes[seed%3]).Run, 20_011, seed, dtype.Make)
			optimised, err := d.Compile(p)
			must(t, err)
			irtest.Agree(t, p, optimised.Run, 20_011, seed+1000, dtype.Make)
		})
	}
}

// Each conversion gets a kernel of its own, whose vectors are as long as they can be.
func TestConversionsAgreeOnBothTargets(t *testing.T) {
	d := open(t)
	for from := dtype.I32; from <= dtype.F64; from++ {
		for to := dtype.I32; to <= dtype.F64; to++ {
			if from == to || !ir.CanConvert(from, to) {
				continue
			}
			b := ir.NewBuilder()
			p := b.Finish(ir.Convert(b.Param(from), to))
			for _, sm := range []int{ptx.MinSM, d.sm} {
				irtest.Agree(t, p, load(t, d, p, ptx.Options{SM: sm}).Run, 200_003, 3, dtype.Make)
			}
		}
	}
}

func TestRunFromManyGoroutinesInPieces(t *testing.T) {
	d := open(t)
	p := step(dtype.F64)
	k := load(t, d, p, ptx.Options{})
	inPlace := func(results, args []dtype.Slice) error {
		copy(results[0].Bytes(), args[0].Bytes())
		return k.Run(results, results)
	}
	for caller := range 2 * maxStages {
		t.Run(fmt.Sprint(caller), func(t *testing.T) {
			t.Parallel()
			for _, n := range []int{0, 1, stageBytes/16 - 1, stageBytes / 16, stageBytes/8 + caller} {
				irtest.Agree(t, p, inPlace, n, uint64(caller), dtype.Make)
			}
		})
	}
}
