package halfulp

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/halfulp/halfulp/internal/device/cpu"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/grid"
	"github.com/halfulp/halfulp/internal/launch"
	"github.com/halfulp/halfulp/internal/rows"
)

// runners has the host's runner, and then the one that keeps to the calling goroutine.
var runners = sync.OnceValues(func() ([2]*launch.Runner, error) {
	d, err := host()
	if err != nil {
		return [2]*launch.Runner{}, err
	}
	return [...]*launch.Runner{{Engine: d}, {Engine: d.Serial()}}, nil
})

// rowRoutines holds what the calls of one program have compiled, by runner and class.
type rowRoutines [2][rows.Huge + 1]atomic.Pointer[launch.Routine]

// rowCall is a call on rows, with slices as the user gave them.
type rowCall struct {
	name     string
	names    []string
	operands []operand // the result, then the arguments
	scalars  []uint64  // the encodings of the inputs that follow those
	cols     int
	reduces  bool
}

func (c *rowCall) failf(format string, args ...any) {
	panic(fmt.Sprintf("halfulp: %s: %s", c.name, fmt.Sprintf(format, args...)))
}

func (c *rowCall) run(routines *rowRoutines, serial bool, build func(rows.Class) (*rows.Program, error)) {
	count := c.count()
	operands := make([]grid.Operand, len(c.operands), len(c.operands)+len(c.scalars))
	strides := []int{c.cols, 1, 0, 1, 0, 0, 1, 0}
	matrix, oneRow, oneElement, column := strides[0:2], strides[2:4], strides[4:6], strides[6:8]
	hasMatrix := len(operands) == 1
	for i, o := range c.operands {
		operands[i].Buffer = cpu.Borrow(dtype.Slice{Type: dtype.Bool, Data: o.data, Len: o.len * o.size})
		switch dst := c.operands[0]; {
		case i == 0 && c.reduces:
			operands[i].Strides = column
		case i == 0:
			operands[i].Strides = matrix
		case o.len != count*c.cols && o.len != c.cols && o.len != 1:
			c.mismatch(i, count)
		case o.len > 0 && dst.len > 0 && o.overlaps(dst) && (o != dst || o.len != count*c.cols):
			c.failf("dst overlaps %s; a result can only replace a whole argument", c.names[i])
		case o.len == count*c.cols:
			operands[i].Strides, hasMatrix = matrix, true
		case o.len == c.cols:
			operands[i].Strides = oneRow
		default:
			operands[i].Strides = oneElement
		}
	}
	if !hasMatrix {
		c.mismatch(1, count)
	}
	for _, bits := range c.scalars {
		operands = append(operands, grid.Operand{Bits: bits})
	}
	if c.operands[0].len == 0 {
		return
	}
	if err := c.routine(routines, serial, build).Run([]int{count, c.cols}, operands[:1], operands[1:]); err != nil {
		c.failf("%v", err)
	}
}

// count returns the number of rows.
func (c *rowCall) count() int {
	n := c.operands[0].len
	switch {
	case c.cols < 0:
		c.failf("cols is %d", c.cols)
	case c.reduces && n > 0 && n*c.cols/n != c.cols:
		c.failf("%d rows of %d elements are too many", n, c.cols)
	case c.reduces || n == 0:
		return n
	case c.cols == 0 || n%c.cols != 0:
		c.failf("dst has %d elements, which is no whole number of rows of %d", n, c.cols)
	}
	return n / c.cols
}

func (c *rowCall) mismatch(i, count int) {
	c.failf("%s has %d elements, but dst has %d, which stands for %d rows of %d", c.names[i], c.operands[i].len, c.operands[0].len, count, c.cols)
}

func (c *rowCall) routine(routines *rowRoutines, serial bool, build func(rows.Class) (*rows.Program, error)) *launch.Routine {
	runner, class := 0, rows.ClassOf(c.cols)
	if serial {
		runner = 1
	}
	held := &routines[runner][class]
	if held.Load() == nil {
		all, err := runners()
		if err != nil {
			panic(fmt.Errorf("halfulp: %w", err))
		}
		p, err := build(class)
		if err != nil {
			c.failf("cols is %d: %v", c.cols, err)
		}
		held.CompareAndSwap(nil, all[runner].Prepare(p))
	}
	return held.Load()
}
