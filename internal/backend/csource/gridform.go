package csource

import (
	"fmt"
	"strings"
)

// gridPlace spells where a work-item is, and what ends its kernel.
type gridPlace struct{ thread, group, groups, closing string }

// open prints a grid kernel's head, and declares its local memory.
func (b *gridBody) open() gridPlace {
	localWords := b.exchanged * b.Threads
	switch b.Dialect {
	case OpenCL:
		b.openOpenCL(localWords)
		return gridPlace{"get_local_id(0)", "get_group_id(0)", "get_num_groups(0)", "}"}
	case SYCL:
		b.openSYCL(localWords)
		return gridPlace{"place.get_local_id(0)", "place.get_group(0)", "place.get_group_range(0)", "});\n});\n}"}
	}
	b.line(`extern "C" __global__ void __launch_bounds__(%d) %s {`, b.Threads, call(b.Name, numbered(b.u64()+" w%d", b.Words())...))
	if localWords > 0 {
		b.line("__shared__ %s exchange[%d];", b.u64(), localWords)
	}
	return gridPlace{"threadIdx.x", "blockIdx.x", "gridDim.x", "}"}
}

func (b *gridBody) openOpenCL(localWords int) {
	params := []string{"__global const ulong *restrict w"}
	if !b.Table {
		b.line("typedef struct { ulong w[%d]; } %s_words;", b.Words(), b.Name)
		params[0] = b.Name + "_words words"
	}
	if b.Scratch > 0 {
		params = append(params, "__global char *scratch")
	}
	params = append(params, numbered("__global char *b%d", b.Buffers)...)
	b.line("__kernel __attribute__((reqd_work_group_size(%d, 1, 1))) void %s {", b.Threads, call(b.Name, params...))
	if localWords > 0 {
		b.line("__local ulong exchange[%d];", localWords)
	}
	if b.Shared {
		b.line("__global char *buffers[] = {%s};", strings.Join(numbered("b%d", b.Buffers), ", "))
	}
}

func (b *gridBody) openSYCL(localWords int) {
	b.line(`extern "C" void %s(void *queue /* sycl::queue * */, uint64_t groups, const uint64_t *w) {`, b.Name)
	if !b.Table {
		b.line("struct { uint64_t w[%d]; } words;\n__builtin_memcpy(&words, w, sizeof words);", b.Words()+1)
	}
	b.line("static_cast<sycl::queue *>(queue)->submit([&](sycl::handler &handler) {")
	if localWords > 0 {
		b.line("sycl::local_accessor<%s> exchange(sycl::range<1>(%d), handler);", b.u64(), localWords)
	}
	b.line("handler.parallel_for(sycl::nd_range<1>(groups * %d, %[1]d), [=](sycl::nd_item<1> place) [[sycl::reqd_work_group_size(%[1]d)]] {", b.Threads)
	if b.Scratch > 0 {
		b.line("char *scratch = (char *)%s;", b.word(b.Words()))
	}
}

// word spells one of grid.Kernel.Arguments.
func (b *gridBody) word(i int) string {
	switch {
	case b.mayRunOnNVCC():
		return fmt.Sprint("w", i)
	case b.Table:
		return fmt.Sprintf("w[%d]", i)
	}
	return fmt.Sprintf("words.w[%d]", i)
}

// address spells where a base leads. Operands in memory are numbered from 0.
func (b *gridBody) address(operand int, base string) string {
	switch {
	case b.Dialect != OpenCL:
		return base
	case b.Shared:
		return fmt.Sprintf("(buffers[%s >> %d] + (%[1]s & %#[3]xul))", base, BufferShift, uint64(1)<<BufferShift-1)
	}
	return fmt.Sprintf("(b%d + %s)", operand, base)
}

func (b *gridBody) global() string {
	if b.Dialect == OpenCL {
		return "__global "
	}
	return ""
}

// barrier takes the memory that it must order, as OpenCL names it. The others order all.
func (b *gridBody) barrier(fence string) {
	switch b.Dialect {
	case OpenCL:
		b.line("barrier(CLK_%s_MEM_FENCE);", fence)
	case SYCL:
		b.line("sycl::group_barrier(place.get_group());")
	default:
		b.line("__syncthreads();")
	}
}

func numbered(format string, count int) []string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = fmt.Sprintf(format, i)
	}
	return texts
}
