package amd64

import (
	"github.com/halfulp/halfulp/internal/backend/regalloc"
	"github.com/halfulp/halfulp/internal/ir"
)

// lookup reads a table by permuting registers if it is small, and by a gather otherwise.
// A permute ignores the high bits of its index, and the pool repeats a short table.
func (l *lowering) lookup(t *ir.Table, index value) value {
	size, count := t.Type.Size(), len(t.Bits)
	switch {
	case l.isa == AVX2 && size == 8 && count <= 8:
		return l.lookupWords(t, index)
	case size*count <= l.pool.width:
		return l.permute(size, index, l.constant(size, t.Bits...))
	case size*count > 2*l.pool.width || l.isa == AVX2 && size == 8:
		return l.gather(t, index)
	}
	low, high := l.constant(size, t.Bits[:count/2]...), l.constant(size, t.Bits[count/2:]...)
	if l.isa == AVX2 {
		inHigh := l.shift(vpsll[0], 4, index, 28) // the blend reads the sign bit
		return l.blend(4, inHigh, l.permute(4, index, high), l.permute(4, index, low))
	}
	return l.code.Add(inst{
		Op:    machineOp{form: formTied, opcode: vpermt2.of(size), width: l.pool.width},
		Class: regalloc.Vector, Src: [3]value{low, index, high}, Tied: first, Memory: third,
	})
}

// permute works on whole registers, even when only half of the index matters.
func (l *lowering) permute(size int, index, table value) value {
	return l.add(machineOp{form: formBinary, opcode: vperm.of(size), width: l.pool.width}, second, index, table)
}

// lookupWords fetches the halves of 64-bit entries apart: AVX2 permutes only 32-bit lanes.
func (l *lowering) lookupWords(t *ir.Table, index value) value {
	const repeatLowWords, oddLanes = 0xa0, 0xaa
	highWords := make([]uint64, len(t.Bits))
	for i, bits := range t.Bits {
		highWords[i] = bits >> 32
	}
	index = l.add(machineOp{form: formUnary, opcode: vpshufd, width: 32}.with(repeatLowWords), first, index)
	low, high := l.permute(4, index, l.constant(4, t.Bits...)), l.permute(4, index, l.constant(4, highWords...))
	return l.add(machineOp{form: formBinary, opcode: vpblendd, width: 32}.with(oddLanes), second, low, high)
}

func (l *lowering) gather(t *ir.Table, index value) value {
	size := t.Type.Size()
	index = l.binary(vpand, size, index, l.constant(size, uint64(len(t.Bits)-1)))
	return l.code.Add(inst{
		Op:    machineOp{form: formGather, size: size, width: l.width(size), offset: l.pool.table(t)},
		Class: regalloc.Vector, Temp: regalloc.Vector, Src: [3]value{index},
	})
}
