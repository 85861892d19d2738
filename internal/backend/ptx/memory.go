package ptx

import (
	"fmt"
	"slices"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir"
)

const vectorBytes = 16

// The state spaces.
const (
	global = ".global"
	shared = ".shared"
	local  = ".local"
)

// vector is a power of two of adjacent elements. It has elements, or parts, or both.
type vector struct {
	typ      dtype.Type
	len      int
	elements []register
	// parts are as in memory. Narrow elements travel in 32-bit words, because no access has more than four parts.
	parts []register
}

func vectorOf(t dtype.Type, elements ...register) vector {
	return vector{typ: t, len: len(elements), elements: elements}
}

func (v vector) size() int { return v.len * v.typ.Size() }

func (v vector) partType() dtype.Type {
	if v.typ == dtype.Bool || v.typ.IsHalf() && v.len > 1 {
		return dtype.I32
	}
	return v.typ
}

// address is a place in memory. A vector's must be aligned to its size, or to vectorBytes.
type address struct {
	space  string
	base   register
	offset int
}

func (a address) plus(bytes int) address { return address{a.space, a.base, a.offset + bytes} }

func (a address) String() string { return fmt.Sprintf("[%s+%d]", a.base, a.offset) }

// advance returns base + index·size, for an index of 32 bits.
func (w *writer) advance(base, index register, size int) register {
	return w.value(dtype.I64, "add.s64", base, w.value(dtype.I64, "mul.wide.u32", index, size))
}

// accesses yields the suffix, the parts and the address of each instruction that moves v.
func (v vector) accesses(a address, each func(suffix, parts string, a address)) {
	for parts := range slices.Chunk(v.parts, vectorBytes/v.partType().Size()) {
		suffix := untyped(v.partType())
		if v.typ == dtype.Bool && v.len < 4 {
			suffix = fmt.Sprint(".u", 8*v.len)
		} else if len(parts) > 1 {
			suffix = fmt.Sprint(".v", len(parts), suffix)
		}
		each(a.space+suffix, group(parts...), a)
		a = a.plus(vectorBytes)
	}
}

// newVector has parts that are yet to be filled.
func (w *writer) newVector(t dtype.Type, count int) vector {
	v := vector{typ: t, len: count}
	for range max(v.size()/v.partType().Size(), 1) {
		v.parts = append(v.parts, w.newRegister(v.partType()))
	}
	return v
}

func (w *writer) load(t dtype.Type, count int, a address) vector {
	v := w.newVector(t, count)
	w.loadInto(v, a)
	return v
}

func (w *writer) loadInto(v vector, a address) {
	v.accesses(a, func(suffix, parts string, a address) { w.emit("ld%s %s, %v", suffix, parts, a) })
}

func (w *writer) store(v vector, a address) { w.storeIf("", v, a) }

// storeIf always stores if there is no condition.
func (w *writer) storeIf(condition register, v vector, a address) {
	if condition != "" {
		condition = "@" + condition + " "
	}
	v.parts = w.pack(v)
	v.accesses(a, func(suffix, parts string, a address) { w.emit("%sst%s %v, %s", condition, suffix, a, parts) })
}

func (w *writer) unpack(v vector) []register {
	if v.elements != nil {
		return v.elements
	}
	if v.partType() == v.typ {
		return v.parts
	}
	elements := make([]register, v.len)
	for i := range elements {
		if v.typ == dtype.Bool {
			masked := w.value(dtype.I32, "and.b32", v.parts[i/4], uint32(0xff)<<(i%4*8))
			elements[i] = w.value(dtype.Bool, "setp.ne.u32", masked, 0)
		} else if elements[i] = w.newRegister(v.typ); i%2 == 1 {
			w.emit("mov.b32 %s, %s", group(elements[i-1], elements[i]), v.parts[i/2])
		}
	}
	return elements
}

func (w *writer) pack(v vector) []register {
	if v.parts != nil {
		return v.parts
	}
	if v.partType() == v.typ {
		return v.elements
	}
	var words []register
	for elements := range slices.Chunk(v.elements, 4/v.typ.Size()) {
		if v.typ.IsHalf() {
			words = append(words, w.value(dtype.I32, "mov.b32", group(elements...)))
			continue
		}
		word := w.value(dtype.I32, "selp.b32", 1, 0, elements[0])
		for i, element := range elements[1:] {
			word = w.value(dtype.I32, "or.b32", word, w.value(dtype.I32, "selp.b32", 0x100<<(8*i), 0, element))
		}
		words = append(words, word)
	}
	return words
}

// result gathers a vector from p's values: count results, step apart from the first.
// Where the target can, it narrows to 16 bits two at a time.
func (w *writer) result(p *ir.Program, values []register, first, step, count int) vector {
	v := vector{typ: p.TypeOf(p.Results[first]), len: count}
	var wide []register
	for e := range count {
		id := p.Results[first+e*step]
		v.elements = append(v.elements, values[id])
		if n := &p.Nodes[id]; n.Op == ir.OpConvert && n.Type.IsHalf() {
			wide = append(wide, values[n.Args[0]])
		}
	}
	if w.hasSM80 && len(wide) == count && count > 1 {
		for pair := range slices.Chunk(wide, 2) {
			v.parts = append(v.parts, w.value(dtype.I32, "cvt.rn"+typed(v.typ)+"x2.f32", pair[1], pair[0]))
		}
	}
	return v
}

// fromWord takes a value from the low bits of a parameter.
func (w *writer) fromWord(t dtype.Type, word register) register {
	switch {
	case t == dtype.Bool:
		return w.value(t, "setp.ne.u64", word, 0)
	case t.Size() < 8:
		return w.value(t, "cvt"+unsigned(t)+".u64", word)
	}
	return word
}
