package amd64

import (
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir"
)

var conversions = map[[2]dtype.Type]*opcode{
	{dtype.F16, dtype.F32}: vcvtph2ps,
	{dtype.F32, dtype.F64}: vcvtps2pd,
	{dtype.F64, dtype.F32}: vcvtpd2ps,
	{dtype.I32, dtype.I64}: vpmovsxdq,
	{dtype.I32, dtype.F32}: vcvtdq2ps,
	{dtype.I32, dtype.F64}: vcvtdq2pd,
	{dtype.I64, dtype.F64}: vcvtqq2pd,
	{dtype.F32, dtype.I32}: vcvttps2dq,
	{dtype.F64, dtype.I32}: vcvttpd2dq,
	{dtype.F64, dtype.I64}: vcvttpd2qq,
}

func (l *lowering) convert(id ir.ID, to dtype.Type) value {
	n := &l.Nodes[id]
	if n.Type == dtype.F16 && n.Op == ir.OpParam && !l.Params[n.Imm].Uniform {
		return l.read(vcvtph2ps, l.width(4), n) // from memory it needs no shuffle
	}
	x := l.value(id)
	switch {
	case n.Type == dtype.BF16:
		return l.shift(vpsll[0], 4, x, 16)
	case to == dtype.BF16:
		return l.roundToBF16(x)
	case to == dtype.F16:
		const nearestEven = 0
		return l.add(machineOp{form: formExtract, opcode: vcvtps2ph, width: l.width(4)}.with(nearestEven), 0, x)
	case n.Type == dtype.I64 && to == dtype.I32:
		return l.lowWords(x)
	}
	return l.unary(conversions[[2]dtype.Type{n.Type, to}], max(n.Type.Size(), to.Size()), x)
}

// roundToBF16 works on the bits, since VCVTNEPS2BF16 flushes subnormals.
func (l *lowering) roundToBF16(x value) value {
	odd := l.binary(vpand, 4, l.shift(vpsrl[0], 4, x, 16), l.constant(4, 1))
	rounded := l.binary(vpadd[0], 4, l.binary(vpadd[0], 4, x, l.constant(4, 0x7fff)), odd)
	isNaN := l.compare(vcmp, floatPredicates[ir.OpNe][0], 4, x, x)
	if l.isa == AVX2 {
		rounded = l.binary(vpor, 4, rounded, isNaN)
	} else {
		rounded = l.blend(4, isNaN, l.constant(4, 1<<32-1), rounded)
	}
	return l.shift(vpsrl[0], 4, rounded, 16)
}

// lowWords narrows 64-bit lanes to 32.
func (l *lowering) lowWords(x value) value {
	return l.permute(4, l.constant(4, 0, 2, 4, 6, 8, 10, 12, 14), x)
}
