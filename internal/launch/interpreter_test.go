package launch_test

import (
	"fmt"
	"slices"

	"github.com/halfulp/halfulp/internal/device"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/grid"
	"github.com/halfulp/halfulp/internal/rows"
	"github.com/halfulp/halfulp/internal/rows/rowstest"
)

// interpreter is an engine that follows package grid to the letter, and checks its promises.
type interpreter struct{ device.Device }

type memory []byte

func (m *memory) Size() int   { return len(*m) }
func (m *memory) Free() error { *m = nil; return nil }

func (interpreter) Allocate(size int) (grid.Buffer, error) {
	m := make(memory, size)
	return &m, nil
}

func (interpreter) Write(dst grid.Buffer, offset int, src []byte) error {
	copy((*dst.(*memory))[offset:], src)
	return nil
}

func (interpreter) Read(dst []byte, src grid.Buffer, offset int) error {
	copy(dst, (*src.(*memory))[offset:])
	return nil
}

func (interpreter) Synchronize() error { return nil }
func (interpreter) Alignment() int     { return 8 }

func (interpreter) CompileGrids(kernels []*grid.Kernel) (compiled []device.GridKernel, err error) {
	for _, k := range kernels {
		if k.Rank > grid.MaxRank || k.Words() > grid.MaxWords || k.Span > rows.Tile {
			return nil, fmt.Errorf("a kernel has rank %d, %d words and span %d", k.Rank, k.Words(), k.Span)
		}
		compiled = append(compiled, interpreted{k})
	}
	return compiled, nil
}

type interpreted struct{ *grid.Kernel }

func (interpreted) Close() error { return nil }

func (k interpreted) Launch(shape []int, outputs, inputs []grid.Operand) error {
	n, count := shape[k.Rank-1], 1
	for _, size := range shape[:k.Rank-1] {
		count *= size
	}
	if len(shape) != k.Rank || n*count == 0 || k.Span != 0 && k.Span != rows.Span(n) || k.Aligned && n%8 != 0 {
		return fmt.Errorf("the shape %v does not fit a kernel of rank %d and span %d", shape, k.Rank, k.Span)
	}
	for row := range count {
		slots := make([][]uint64, len(k.Slots))
		for i, slot := range k.Slots {
			if slots[i] = make([]uint64, n); slot.PerRow {
				slots[i] = slots[i][:1]
			}
		}
		for i, port := range k.Inputs {
			for j := range slots[port.Slot] {
				switch o := inputs[i]; port.Access {
				case grid.Scalar:
					slots[port.Slot][j] = o.Bits
				case grid.Position:
					slots[port.Slot][j] = uint64(index(o, port, shape, row, j))
				default:
					slots[port.Slot][j] = k.elements(o, port).Bits(index(o, port, shape, row, j))
				}
			}
		}
		for _, step := range k.Steps {
			run(step, slots)
		}
		for i, port := range k.Outputs {
			for j, bits := range slots[port.Slot] {
				k.elements(outputs[i], port).SetBits(index(outputs[i], port, shape, row, j), bits)
			}
		}
	}
	return nil
}

func run(step grid.Step, slots [][]uint64) {
	tuples := make([][]uint64, len(slots[step.Results[0]]))
	if step.Kind == grid.Fold {
		tuples = make([][]uint64, len(slots[step.Args[0]]))
	}
	for j := range tuples {
		for _, slot := range step.Args {
			tuples[j] = append(tuples[j], slots[slot][j%len(slots[slot])])
		}
		if step.Kind != grid.Fold {
			tuples[j] = rowstest.Evaluate(step.Program, tuples[j])
		}
	}
	if step.Kind == grid.Fold {
		tuples = [][]uint64{rows.Reduce(tuples, func(low, high []uint64) []uint64 {
			return rowstest.Evaluate(step.Program, slices.Concat(low, high))
		})}
	}
	for j, tuple := range tuples {
		for i, slot := range step.Results {
			slots[slot][j] = tuple[i]
		}
	}
}

func (k interpreted) elements(o grid.Operand, port grid.Port) dtype.Slice {
	s := dtype.Wrap(dtype.Bool, *o.Buffer.(*memory))
	s.Type = k.Slots[port.Slot].Type
	s.Len /= s.Type.Size()
	return s
}

func index(o grid.Operand, port grid.Port, shape []int, row, column int) int {
	last := len(shape) - 1
	if port.Access != grid.Dense {
		column *= o.Strides[last]
	}
	for axis := last - 1; axis >= 0; axis-- {
		column, row = column+row%shape[axis]*o.Strides[axis], row/shape[axis]
	}
	return o.Offset + column
}
