package ptx

import (
	"fmt"

	"github.com/halfulp/halfulp/internal/dtype"
)

// A vector is a power of two of adjacent elements, at most 16 bytes, aligned to its size.
// Narrow elements travel in 32-bit words, because no access has more than four parts.

// load reads a vector of count elements.
func (w *writer) load(t dtype.Type, count int, address string) []register {
	if t == dtype.Bool {
		return w.loadBools(count, address)
	}
	if !t.IsHalf() || count == 1 {
		return w.loadParts(t, count, address)
	}
	var elements []register
	for _, word := range w.loadParts(dtype.I32, count/2, address) {
		low, high := w.newRegister(t), w.newRegister(t)
		w.emit("mov.b32 %s, %s", group(low, high), word)
		elements = append(elements, low, high)
	}
	return elements
}

func (w *writer) loadParts(t dtype.Type, count int, address string) []register {
	parts := make([]register, count)
	for i := range parts {
		parts[i] = w.newRegister(t)
	}
	w.emit("ld.global%s%s %s, %s", vectorSuffix(count), untyped(t), group(parts...), address)
	return parts
}

func (w *writer) loadBools(count int, address string) []register {
	var words []register
	if count < 4 {
		words = append(words, w.value(dtype.I32, fmt.Sprint("ld.global.u", 8*count), address))
	} else {
		words = w.loadParts(dtype.I32, count/4, address)
	}
	elements := make([]register, count)
	for i := range elements {
		masked := w.value(dtype.I32, "and.b32", words[i/4], uint32(0xff)<<(i%4*8))
		elements[i] = w.value(dtype.Bool, "setp.ne.u32", masked, 0)
	}
	return elements
}

// store writes a vector.
func (w *writer) store(t dtype.Type, elements []register, address string) {
	switch {
	case t == dtype.Bool:
		w.storeBools(elements, address)
	case t.IsHalf() && len(elements) > 1:
		words := make([]register, len(elements)/2)
		for i := range words {
			words[i] = w.value(dtype.I32, "mov.b32", group(elements[2*i], elements[2*i+1]))
		}
		w.storeParts(dtype.I32, words, address)
	default:
		w.storeParts(t, elements, address)
	}
}

// storeNarrowed writes a vector of 16-bit floats from an even number of F32,
// converting two at a time. It needs sm_80.
func (w *writer) storeNarrowed(t dtype.Type, wide []register, address string) {
	words := make([]register, len(wide)/2)
	for i := range words {
		words[i] = w.value(dtype.I32, "cvt.rn"+typed(t)+"x2.f32", wide[2*i+1], wide[2*i])
	}
	w.storeParts(dtype.I32, words, address)
}

func (w *writer) storeParts(t dtype.Type, parts []register, address string) {
	w.emit("st.global%s%s %s, %s", vectorSuffix(len(parts)), untyped(t), address, group(parts...))
}

func (w *writer) storeBools(elements []register, address string) {
	words := make([]register, (len(elements)+3)/4)
	for i, element := range elements {
		word := w.value(dtype.I32, "selp.b32", 1<<(i%4*8), 0, element)
		if i%4 > 0 {
			word = w.value(dtype.I32, "or.b32", word, words[i/4])
		}
		words[i/4] = word
	}
	if len(elements) < 4 {
		w.emit("st.global.u%d %s, %s", 8*len(elements), address, words[0])
	} else {
		w.storeParts(dtype.I32, words, address)
	}
}

func vectorSuffix(count int) string {
	if count == 1 {
		return ""
	}
	return fmt.Sprint(".v", count)
}
