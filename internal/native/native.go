// Package native maps generated machine code and calls it.
package native

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/halfulp/halfulp/internal/ir"
)

// Code is a kernel in machine code. It computes a range of elements that is a whole
// number of vectors long, and touches no other element.
type Code struct {
	Bytes   []byte // position independent; the entry is at the start
	Lanes   int    // elements in a vector, a power of two
	Scratch int    // bytes of working memory
}

const (
	// maxVector is the size of the widest vector, and the alignment of scratch memory.
	maxVector = 64
	// stackScratch is the scratch memory that the entry stub has in its own frame.
	stackScratch = 2048
	// stackOperands is how many operands' tails are staged on the stack.
	stackOperands = 4
)

// Kernel is mapped code. It is safe for concurrent use, and is unmapped when collected.
type Kernel struct {
	entry    unsafe.Pointer
	lanes    int
	scratch  int
	operands []Operand
	results  int
	// workspaces is set if a call needs more memory than the stack gives it.
	workspaces *sync.Pool
}

// Operand describes one of a kernel's slices.
type Operand struct {
	Size    int // of an element
	Uniform bool
}

// OperandsOf describes the results of p, and then its parameters.
func OperandsOf(p *ir.Program) []Operand {
	var operands []Operand
	for _, id := range p.Results {
		operands = append(operands, Operand{Size: p.TypeOf(id).Size()})
	}
	for _, param := range p.Params {
		operands = append(operands, Operand{Size: param.Type.Size(), Uniform: param.Uniform})
	}
	return operands
}

type vector [maxVector]byte

type workspace struct {
	scratch   []byte
	tails     []vector
	addresses []unsafe.Pointer
}

// Load maps code whose operands are the given number of results, and then the parameters.
// It fails where the system refuses executable memory.
func Load(code Code, operands []Operand, results int) (*Kernel, error) {
	if len(code.Bytes) == 0 {
		return nil, errors.New("there is no code to map")
	}
	memory, err := mapExecutable(code.Bytes)
	if err != nil {
		return nil, fmt.Errorf("mapping executable memory: %w", err)
	}
	k := &Kernel{entry: unsafe.Pointer(&memory[0]), lanes: code.Lanes, scratch: code.Scratch, operands: operands, results: results}
	runtime.AddCleanup(k, unmap, memory)
	if scratch, count := code.Scratch, len(operands); scratch > stackScratch || count > stackOperands {
		k.workspaces = &sync.Pool{New: func() any {
			return &workspace{make([]byte, scratch+maxVector), make([]vector, count), make([]unsafe.Pointer, count)}
		}}
	}
	return k, nil
}

// Run computes elements lo up to hi. addresses holds that of element 0 of each operand.
// Generated code cannot be preempted, so callers keep the range short.
//
// Run is not inlined so that its stack check gives the collector a place to stop the goroutine.
//
//go:noinline
func (k *Kernel) Run(addresses []unsafe.Pointer, lo, hi int) {
	var w *workspace
	var scratch unsafe.Pointer
	if k.workspaces != nil {
		w = k.workspaces.Get().(*workspace)
		scratch = unsafe.Pointer(&w.scratch[0])
	}
	whole := hi - (hi-lo)&(k.lanes-1)
	if whole > lo {
		enter(k.entry, &addresses[0], lo, whole, scratch)
	}
	switch {
	case whole == hi:
	case w != nil:
		for i := range w.tails {
			w.addresses[i] = unsafe.Pointer(&w.tails[i])
		}
		k.runTail(addresses, w.addresses, whole, hi-whole, scratch)
	default:
		var tails [stackOperands]vector
		staged := [stackOperands]unsafe.Pointer{unsafe.Pointer(&tails[0]), unsafe.Pointer(&tails[1]), unsafe.Pointer(&tails[2]), unsafe.Pointer(&tails[3])}
		k.runTail(addresses, staged[:], whole, hi-whole, nil)
	}
	if w != nil {
		k.workspaces.Put(w)
	}
	runtime.KeepAlive(k)
}

// runTail computes less than a vector in staging memory, so that no byte past a slice is touched.
func (k *Kernel) runTail(addresses, staged []unsafe.Pointer, start, n int, scratch unsafe.Pointer) {
	part := func(i int) []byte {
		size := k.operands[i].Size
		if k.operands[i].Uniform {
			return unsafe.Slice((*byte)(addresses[i]), size)
		}
		return unsafe.Slice((*byte)(unsafe.Add(addresses[i], start*size)), n*size)
	}
	for i := k.results; i < len(k.operands); i++ {
		// The spare lanes repeat the real ones: zeros would send log down its rare path.
		lanes := (*vector)(staged[i])[:min(k.lanes*k.operands[i].Size, maxVector)]
		for done := copy(lanes, part(i)); done < len(lanes); done *= 2 {
			copy(lanes[done:], lanes[:done])
		}
	}
	enter(k.entry, &staged[0], 0, k.lanes, scratch)
	for i := range k.results {
		copy(part(i), (*vector)(staged[i])[:])
	}
}
