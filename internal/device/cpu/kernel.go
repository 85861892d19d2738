package cpu

import (
	"slices"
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
	const wholeVectors = 512
	cost := costOf(p)
	if k.native == nil {
		k.portable = portable.Compile(p)
		cost *= portableCost
	}
	k.piece = (workPerPiece/cost/wholeVectors + 1) * wholeVectors
	return k
}

const (
	workPerPiece = 1 << 21 // operations times elements
	operandCost  = 4
	portableCost = 16
)

// costOf estimates the operations that an element takes.
func costOf(p *ir.Program) int {
	return len(p.Schedule()) + operandCost*(len(p.Params)+len(p.Results))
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
	if !serial && n >= 2*piecesPerWorker*k.piece {
		if workers := workersFor(n / k.piece); workers > 1 {
			shared := slices.Clone(addresses)
			share((n-1)/k.piece+1, workers, func(piece int) { k.runPiece(shared, piece*k.piece, n) })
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

// callRows computes n elements in each of count rows, on the calling goroutine. It moves
// the addresses by steps, in bytes, from row to row. With overrun, the memory of up to
// slack more elements may be read and written, which spares native code a staged tail.
func (k *Kernel) callRows(addresses []unsafe.Pointer, steps []int, count, n int, overrun bool) {
	if k.native != nil && n <= k.piece {
		whole := (n + k.native.Lanes() - 1) & -k.native.Lanes()
		if whole == n || overrun && whole-n <= slack {
			k.native.RunRows(addresses, steps, count, whole)
			return
		}
	}
	for row := range count {
		if row > 0 {
			native.Advance(addresses, steps)
		}
		for lo := 0; lo < n; lo += k.piece {
			k.runPiece(addresses, lo, n)
		}
	}
}

// Close implements device.Kernel. The collector unmaps the code.
func (k *Kernel) Close() error { return nil }
