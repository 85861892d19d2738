package cpu

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/halfulp/halfulp/internal/backend/portable"
	"github.com/halfulp/halfulp/internal/device"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir"
	"github.com/halfulp/halfulp/internal/ir/passes"
	"github.com/halfulp/halfulp/internal/native"
)

// Kernel is a program compiled for the host. It is safe for concurrent use.
type Kernel struct {
	program  *ir.Program
	native   *native.Kernel // or else
	portable *portable.Kernel
	// piece is the number of elements that take some tens of microseconds: the unit in
	// which work is shared, and after which the goroutine can be preempted.
	piece int
}

// Kernel compiles p, which must be well formed. If the system has no more executable
// memory to give, the kernel is a portable one, with the same results.
func (d *Device) Kernel(p *ir.Program) *Kernel {
	p = passes.Optimize(p)
	k := &Kernel{program: p}
	if d.isa.generate != nil {
		k.native, _ = native.Load(d.isa.generate(p), native.OperandsOf(p), len(p.Results))
	}
	const (
		workPerPiece = 1 << 21 // operations times elements
		operandCost  = 4
		portableCost = 16
		wholeVectors = 512
	)
	cost := len(p.Schedule()) + operandCost*(len(p.Params)+len(p.Results))
	if k.native == nil {
		k.portable = portable.Compile(p)
		cost *= portableCost
	}
	k.piece = (workPerPiece/cost/wholeVectors + 1) * wholeVectors
	return k
}

// Run implements device.Kernel.
func (k *Kernel) Run(results, args []dtype.Slice) error {
	n, err := device.CheckOperands(k.program, results, args)
	if err != nil {
		return err
	}
	addresses := make([]unsafe.Pointer, 0, 8)
	for _, s := range results {
		addresses = append(addresses, s.Data)
	}
	for _, s := range args {
		addresses = append(addresses, s.Data)
	}
	k.Call(addresses, n, false)
	return nil
}

// Call computes n elements. addresses holds that of each result and then of each
// parameter; the caller has checked their lengths. Unless serial is set, a long call
// uses every core. One that stays on its goroutine allocates nothing.
func (k *Kernel) Call(addresses []unsafe.Pointer, n int, serial bool) {
	const piecesPerWorker = 2 // fewer would not repay waking a thread
	if !serial && n >= 2*piecesPerWorker*k.piece {
		if workers := min(runtime.GOMAXPROCS(0), n/(piecesPerWorker*k.piece)); workers > 1 {
			k.share(slices.Clone(addresses), n, workers)
			return
		}
	}
	for lo := 0; lo < n; lo += k.piece {
		k.runPiece(addresses, lo, n)
	}
}

func (k *Kernel) runPiece(addresses []unsafe.Pointer, lo, n int) {
	hi := lo + min(k.piece, n-lo)
	if k.native != nil {
		k.native.Run(addresses, lo, hi)
	} else {
		k.portable.Run(addresses, lo, hi)
	}
}

// share lets workers, the caller among them, take pieces until none is left.
func (k *Kernel) share(addresses []unsafe.Pointer, n, workers int) {
	var taken atomic.Int64
	work := func() {
		for {
			lo := (taken.Add(1) - 1) * int64(k.piece)
			if lo >= int64(n) {
				return
			}
			k.runPiece(addresses, int(lo), n)
		}
	}
	var helpers sync.WaitGroup
	for range workers - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}

// Close implements device.Kernel. The collector unmaps the code.
func (k *Kernel) Close() error { return nil }
