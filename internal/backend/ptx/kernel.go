package ptx

import (
	"fmt"
	"slices"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir"
	"github.com/halfulp/halfulp/internal/ir/passes"
)

// kernel prints an element-wise kernel, which has two parts.
//
// The vector path is straight code for the common path of several elements. It serves
// blocks that are full and aligned. The element loop holds the only copy of the rare
// paths. It serves the other blocks, and threads that found a rare element.
type kernel struct {
	writer
	Options
	program         *ir.Program
	results, inputs []operand
	// width is the number of elements in a vector. The widest operand sets it, so
	// that a warp's accesses to every operand are contiguous.
	width int
}

type operand struct {
	ir.Param
	name string
	// held is the address of element 0, or the value of a uniform.
	held register
}

func newKernel(p *ir.Program, o Options) *kernel {
	k := &kernel{Options: o, program: p, width: vectorBytes}
	k.hasSM80, k.maxRegisters = o.SM >= 80, o.Registers
	for i, id := range p.Results {
		k.results = append(k.results, k.declare(fmt.Sprint("result", i), ir.Param{Type: p.TypeOf(id)}))
	}
	for i, param := range p.Params {
		k.inputs = append(k.inputs, k.declare(fmt.Sprint("input", i), param))
	}
	if k.Vectors == 0 {
		k.Vectors = defaultVectors(p, k.width)
	}
	return k
}

// defaultVectors follows timings on an H100. One vector reaches the speed of memory in
// f32 and f64. The 16-bit types have more to compute per byte, and gain from a second.
// A long program would only double its code.
func defaultVectors(p *ir.Program, width int) int {
	const longProgram = 128
	if width == vectorBytes/2 && len(p.Schedule()) <= longProgram {
		return 2
	}
	return 1
}

func (k *kernel) declare(name string, p ir.Param) operand {
	held := k.value(dtype.I64, "ld.param.u64", "["+name+"]")
	if p.Uniform {
		return operand{p, name, k.fromWord(p.Type, held)}
	}
	held = k.value(dtype.I64, "cvta.to.global.u64", held)
	k.width = min(k.width, vectorBytes/p.Type.Size())
	return operand{p, name, held}
}

// rowLen is the distance, in elements, between the vectors of one thread.
func (k *kernel) rowLen() int { return k.Threads * k.width }

func (k *kernel) blockLen() int { return k.Vectors * k.rowLen() }

func (k *kernel) text() string {
	i32, i64 := dtype.I32, dtype.I64
	length := k.value(i64, "ld.param.u64", "[length]")
	thread := k.value(i32, "mov.u32", "%tid.x")
	blockStart := k.value(i64, "mul.wide.u32", k.value(i32, "mov.u32", "%ctaid.x"), k.blockLen())
	isPartial := k.value(dtype.Bool, "setp.gt.u64", k.value(i64, "add.u64", blockStart, k.blockLen()), length)
	noVectors := k.value(dtype.Bool, "or.pred", isPartial, k.isMisaligned())

	loop := k.newLabel("elements")
	k.emit("@%s bra.uni %s", noVectors, loop)
	k.vectorPath(k.value(i64, "mad.wide.u32", thread, k.width, blockStart), loop)
	k.emit("ret")

	// A thread that left the vector path must keep to its own elements. When the whole
	// block is here, neighbouring threads take neighbouring elements instead.
	k.place(loop)
	first := k.value(i64, "mad.wide.u32", thread, k.value(i32, "selp.b32", 1, k.width, noVectors), blockStart)
	k.elementLoop(first, k.value(i32, "selp.b32", k.Threads, 1, noVectors), length)

	params := []string{"length"}
	for _, o := range slices.Concat(k.results, k.inputs) {
		params = append(params, o.name)
	}
	return k.module(params, k.Threads)
}

func (k *kernel) isMisaligned() register {
	stray := k.constant(dtype.I32, 0)
	for _, o := range slices.Concat(k.results, k.inputs) {
		if !o.Uniform {
			low := k.value(dtype.I32, "and.b32", k.value(dtype.I32, "cvt.u32.u64", o.held), k.width*o.Type.Size()-1)
			stray = k.value(dtype.I32, "or.b32", stray, low)
		}
	}
	return k.value(dtype.Bool, "setp.ne.u32", stray, 0)
}

// address is the place of element index+offset.
func (k *kernel) address(o operand, index register, offset int) address {
	base := k.value(dtype.I64, "mad.lo.u64", index, o.Type.Size(), o.held)
	return address{global, base, offset * o.Type.Size()}
}

// read returns count elements of an input.
func (k *kernel) read(o operand, count int, index register, offset int) []register {
	if o.Uniform {
		return slices.Repeat([]register{o.held}, count)
	}
	return k.unpack(k.load(o.Type, count, k.address(o, index, offset)))
}

// vectorPath stores nothing unless every element took the common path, so that the
// loop at onRare still finds the inputs that results would have overwritten.
func (k *kernel) vectorPath(first register, onRare string) {
	common := passes.CommonPath(k.program, k.Vectors*k.width)
	params := make([]register, len(common.Params))
	for v := range k.Vectors {
		for i, input := range k.inputs {
			for e, element := range k.read(input, k.width, first, v*k.rowLen()) {
				params[(v*k.width+e)*len(k.inputs)+i] = element
			}
		}
	}
	values := k.evaluate(common, params)
	k.emit("@%s bra %s", values[common.Results[len(common.Results)-1]], onRare)
	for v := range k.Vectors {
		for r, result := range k.results {
			computed := k.result(common, values, v*k.width*len(k.results)+r, len(k.results), k.width)
			k.store(computed, k.address(result, first, v*k.rowLen()))
		}
	}
}

// elementLoop visits, in each row, width elements that are stride apart.
// Its indices rise, so the first one past the end ends the thread.
func (k *kernel) elementLoop(first, stride, length register) {
	i32 := dtype.I32
	count, next := k.constant(i32, 0), k.newLabel("next")
	k.place(next)
	k.emit(`.pragma "nounroll"`)
	row := k.value(i32, "shr.u32", count, log2(k.width))
	column := k.value(i32, "and.b32", count, k.width-1)
	offset := k.value(i32, "mad.lo.u32", column, stride, k.value(i32, "mul.lo.u32", row, k.rowLen()))
	index := k.value(dtype.I64, "add.u64", first, k.value(dtype.I64, "cvt.u64.u32", offset))
	k.emit("@%s ret", k.value(dtype.Bool, "setp.ge.u64", index, length))

	params := make([]register, len(k.inputs))
	for i, input := range k.inputs {
		params[i] = k.read(input, 1, index, 0)[0]
	}
	for r, value := range k.call(k.program, params) {
		k.store(vectorOf(k.results[r].Type, value), k.address(k.results[r], index, 0))
	}
	k.emit("add.u32 %s, %s, 1", count, count)
	k.emit("@%s bra %s", k.value(dtype.Bool, "setp.lt.u32", count, k.Vectors*k.width), next)
	k.emit("ret")
}
