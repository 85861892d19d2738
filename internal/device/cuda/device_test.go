package cuda

import (
	"errors"
	"sync"
	"testing"

	"github.com/halfulp/halfulp/internal/backend/ptx"
	"github.com/halfulp/halfulp/internal/device/gpu"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir/irtest"
)

func TestBindNamesWhatIsMissing(t *testing.T) {
	_, err := bind(func(symbol string) (uintptr, error) {
		if symbol == "cuLaunchKernel" {
			return 0, errors.ErrUnsupported
		}
		return 1, nil
	})
	wantError(t, err, "the NVIDIA driver lacks cuLaunchKernel")
}

func TestOpenSaysWhatIsMissing(t *testing.T) {
	count, missing := Count()
	_, err := Open(count)
	if missing != nil {
		t.Log(err)
		wantError(t, err, "cuda:0: "+missing.Error())
		return
	}
	wantError(t, err, "no such GPU")
	_, err = Open(-1)
	wantError(t, err, "cuda:-1: no such GPU")
}

func TestOutOfMemoryLeavesTheDeviceUsable(t *testing.T) {
	d := open(t)
	_, total, err := d.Memory()
	must(t, err)
	_, err = d.Alloc(dtype.F64, int(total))
	wantError(t, err, "cuMemAlloc: out of memory")
	if !errors.Is(err, ErrOutOfMemory) {
		t.Errorf("%v is not ErrOutOfMemory", err)
	}
	p := step(dtype.F32)
	irtest.Agree(t, p, load(t, d, p, ptx.Options{}).Run, 1000, 1, dtype.Make)
}

func TestRejectedTextNamesTheCallAndTheReason(t *testing.T) {
	d := open(t)
	before := d.Held()
	loadText := func(text string) error {
		_, err := d.LoadModule([]byte(".version 7.0\n.target sm_75\n.address_size 64\n"+text), gpu.Entry{Name: ptx.Entry})
		return err
	}
	err := loadText("nonsense")
	wantError(t, err, "cuModuleLoadDataEx: ")
	wantError(t, err, "nonsense")
	wantError(t, loadText(".visible .entry other() { ret; }"), "cuModuleGetFunction: ")
	if d.Held() != before {
		t.Errorf("%d resources are held, want %d", d.Held(), before)
	}
}

func TestCloseReleasesEverything(t *testing.T) {
	witness := open(t) // keeps the context alive, which would otherwise hide a leak
	p := step(dtype.F32)
	cycle := func() (free uint64) {
		d := open(t)
		irtest.Agree(t, p, load(t, d, p, ptx.Options{}).Run, 1000, 1, dtype.Make)
		alloc(t, d, dtype.F32, 1<<22)
		must(t, d.Close())
		free, _, err := witness.Memory()
		must(t, err)
		return free
	}
	before, after := cycle(), uint64(0)
	for range 50 {
		after = cycle()
	}
	if after+gpu.StageBytes*8 < before {
		t.Errorf("free memory fell from %d to %d bytes", before, after)
	}
}

func TestCloseDuringRuns(t *testing.T) {
	d := open(t)
	k := load(t, d, step(dtype.F32), ptx.Options{})
	var started, finished sync.WaitGroup
	for range 2 * gpu.MaxStages {
		started.Add(1)
		finished.Go(func() {
			x := []dtype.Slice{dtype.Make(dtype.F32, 1<<16)}
			err := k.Run(x, x)
			started.Done()
			for err == nil {
				err = k.Run(x, x)
			}
			wantError(t, err, "cuda:0: the device is closed")
		})
	}
	started.Wait()
	must(t, d.Close())
	finished.Wait()
}

func TestMisuseIsAnError(t *testing.T) {
	d := open(t)
	k := load(t, d, step(dtype.F32), ptx.Options{})
	x, freed := alloc(t, d, dtype.F32, 8), alloc(t, d, dtype.F32, 8)
	must(t, freed.Free())
	must(t, freed.Free())
	results, host := []Slice{x}, []dtype.Slice{dtype.Make(dtype.F32, 8)}

	wantError(t, k.Launch(results), "1 results and 1 arguments, not 1 and 0")
	wantError(t, k.Launch(results, x.Sub(0, 7)), "argument 1: the slice is 7 of f32, not 8 of f32")
	wantError(t, k.Launch(results, alloc(t, d, dtype.F16, 8)), "8 of f16, not 8 of f32")
	wantError(t, k.Launch(results, Scalar{Type: dtype.F32}), "a slice of f32 is needed")
	wantError(t, k.Launch(results, freed), "has been freed")
	wantError(t, k.Launch(results, alloc(t, open(t), dtype.F32, 8)), "not allocated on this device")
	wantError(t, k.Launch([]Slice{{}}, x), "result 1: the slice was not allocated")
	wantError(t, k.Launch([]Slice{x.Sub(0, 4)}, x.Sub(3, 7)), "overlaps a part of result 1")
	wantError(t, d.Copy(x.Sub(0, 4), x.Sub(3, 7)), "overlap")
	wantError(t, d.Upload(x, dtype.Make(dtype.F32, 9)), "not 9 of f32")
	wantError(t, k.Run(host, []dtype.Slice{dtype.Make(dtype.F32, 9)}), "argument 1 is 9 of f32")
	_, err := d.Alloc(dtype.F32, -1)
	wantError(t, err, "cannot allocate -1 of f32")

	must(t, k.Close())
	wantError(t, k.Launch(results, x), "the kernel is closed")
	wantError(t, k.Run(host, host), "the kernel is closed")
	must(t, d.Synchronize())
}

func TestTimeReportsWorkAndItsFailure(t *testing.T) {
	d := open(t)
	x, y := alloc(t, d, dtype.F32, 1<<20), alloc(t, d, dtype.F32, 1<<20)
	before := d.Held()
	if elapsed, err := d.Time(func() error { return d.Copy(y, x) }); err != nil || elapsed <= 0 {
		t.Errorf("a copy took %v (%v)", elapsed, err)
	}
	_, err := d.Time(func() error { return d.Copy(x, x) })
	wantError(t, err, "overlap")
	if d.Held() != before {
		t.Errorf("%d resources are held, want %d", d.Held(), before)
	}
}
