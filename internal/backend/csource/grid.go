package csource

import (
	"fmt"
	"slices"
	"strings"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/grid"
)

// GridModule prints one self-contained file of grid kernels, in any dialect but C.
func GridModule(d Dialect, o Options, grids ...*Grid) (string, error) {
	if d == C || int(d) >= len(dialects) {
		return "", fmt.Errorf("dialect %d has no grid kernels", d)
	}
	m := newModule(d, o)
	var functions strings.Builder
	needsF64 := false
	for _, g := range grids {
		for i, step := range g.Steps {
			k := Kernel{Program: step.Program, Function: g.stepName(i), Inputs: inputNames(nil, len(step.Program.Params))}
			functions.WriteString(m.function(k))
			needsF64 = needsF64 || usesF64(k)
		}
		functions.WriteString(m.gridKernel(g))
	}
	return m.file(functions.String(), needsF64), nil
}

func (g *Grid) stepName(i int) string { return fmt.Sprint(g.Name, "_step", i) }

// gridBody prints the statements of a grid kernel. Among its variables, n is the number
// of columns, c is a column, and k is its place in the arrays of the work-item that holds it.
type gridBody struct {
	*module
	*Grid
	text        strings.Builder
	depth       int
	values      []string // by slot: a variable, or the element of column c
	scratchUsed int      // bytes, of one work-item
}

// line indents by the braces that end and begin lines.
func (b *gridBody) line(format string, args ...any) {
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		line = strings.TrimSuffix(line, "\n")
		if strings.HasPrefix(line, "}") {
			b.depth--
		}
		b.text.WriteString(strings.Repeat("    ", b.depth) + line + "\n")
		if strings.HasSuffix(line, "{") {
			b.depth++
		}
	}
}

func (m *module) gridKernel(g *Grid) string {
	b := &gridBody{module: m, Grid: g, values: make([]string, len(g.Slots))}
	place := b.open()
	u64, last := b.u64(), g.Rank-1
	if g.Threads == 1 {
		place.thread = "0"
	}
	b.line("const unsigned thread = %s;", place.thread)
	if g.Span == 0 {
		b.line("const %s n = %s, runs = (n + %d) / %d;", u64, b.word(last), g.run-1, g.run)
	} else {
		b.line("const int n = (int)%s, lane = thread %% %d;", b.word(last), g.width)
	}
	factors := []string{"1"}
	if g.Span == 0 {
		factors[0] = "runs"
	}
	for axis := range last {
		factors = append(factors, b.word(axis))
	}
	b.line("const %s items = %s;", u64, strings.Join(factors, " * "))
	if g.Scratch > 0 {
		b.line("%schar *own = scratch + ((%s)%s * %d + thread) * %d;", b.global(), u64, place.group, g.Threads, g.Scratch/g.Threads)
	}
	// Every work-item of a group makes the same turns, since they may meet at barriers.
	b.line("for (%s first = (%[1]s)%s * %d; first < items; first += (%[1]s)%[4]s * %[3]d) {", u64, place.group, g.Threads/g.width, place.groups)
	b.line("%s item = first + thread / %d;", u64, g.width)
	if g.Span == 0 {
		b.elements()
	} else {
		b.row()
	}
	b.line("}\n%s", place.closing)
	return "\n" + b.text.String()
}

func (b *gridBody) elements() {
	b.line("if (item < items) {")
	if b.Rank == 1 {
		b.line("%s c = item * %d;", b.i64(), b.run)
	} else {
		b.line("%s c = item %% runs * %d;\nitem /= runs;", b.i64(), b.run)
	}
	b.operands()
	if b.run > 1 {
		b.line("for (%s end = (%s)c + %d < n ? c + %[3]d : (%[1]s)n; c < end; c++) {", b.i64(), b.u64(), b.run)
		defer b.line("}")
	}
	b.apply(0, b.pick(b.Steps[0].Args), b.pick(b.Steps[0].Results))
	b.line("}")
}

// operands finds the row that item counts, and in it each operand.
func (b *gridBody) operands() {
	last := b.Rank - 1
	for axis := last - 1; axis > 0; axis-- {
		b.line("const %s i%d = item %% %s;\nitem /= %[3]s;", b.i64(), axis, b.word(axis))
	}
	if last > 0 {
		b.line("const %s i0 = item;", b.i64())
	}
	next, buffer := b.Rank, 0
	for i, port := range slices.Concat(b.Outputs, b.Inputs) {
		t, base, name := b.Slots[port.Slot].Type, b.word(next), fmt.Sprint("s", port.Slot)
		if next++; port.Access == grid.Scalar {
			b.line("const %s %s = %s;", b.stored(t), name, b.decode(t, base))
			b.values[port.Slot] = name
			continue
		}
		rowStart, column := "", "c"
		for axis := range last {
			rowStart += fmt.Sprintf(" + i%d * %s", axis, cast(b.i64(), b.word(next+axis)))
		}
		if port.Access == grid.Strided || port.Access == grid.Position {
			b.line("const %s %s_step = %s;", b.i64(), name, b.word(next+last))
			column = "c * " + name + "_step"
		}
		next += b.Rank
		if port.Access == grid.Position {
			b.line("const %s %s = %s%s;", b.i64(), name, cast(b.i64(), base), rowStart)
			b.values[port.Slot] = cast(b.stored(t), "("+name+" + "+column+")")
			continue
		}
		pointer := b.global() + b.stored(t) + " *"
		start := cast(pointer, b.address(buffer, base)) + rowStart
		switch buffer++; {
		case port.Access != grid.Fixed:
			b.line("%s%s = %s;", pointer, name, start)
			b.values[port.Slot] = name + "[" + column + "]"
		case i < len(b.Outputs):
			b.line("%s%s_out = %s;", pointer, name, start)
		default:
			b.line("const %s %s = *(%s);", b.stored(t), name, start)
			b.values[port.Slot] = name
		}
	}
}

func (b *gridBody) pick(slots []int) []string {
	values := make([]string, len(slots))
	for i, slot := range slots {
		values[i] = b.values[slot]
	}
	return values
}

// apply calls a step's function. It may declare variables, so it needs a block to itself.
func (b *gridBody) apply(step int, args, places []string) {
	b.line("%s", b.assign(b.Steps[step].Program, b.stepName(step), slices.Clip(args), places, ""))
}

func (b *gridBody) u64() string { return b.held(dtype.I64) }
func (b *gridBody) i64() string { return b.stored(dtype.I64) }
