package cpu

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/halfulp/halfulp/internal/grid"
)

// plainKernel is a grid kernel that a lane kernel can run as it stands.
type plainKernel struct {
	*Kernel
	serial bool
}

// Launch implements device.GridKernel.
func (k plainKernel) Launch(shape []int, outputs, inputs []grid.Operand) error {
	held := plainCalls.Get().(*plainCall)
	defer held.release()
	held.scalars = slices.Grow(held.scalars, len(inputs))[:len(inputs)]
	for i := range outputs {
		if err := held.add(&outputs[i], k.program.TypeOf(k.program.Results[i]).Size()); err != nil {
			return err
		}
	}
	for i, param := range k.program.Params {
		if param.Uniform {
			held.addresses = append(held.addresses, setScalar(unsafe.Pointer(&held.scalars[i]), param.Type, inputs[i].Bits))
		} else if err := held.add(&inputs[i], param.Type.Size()); err != nil {
			return err
		}
	}
	k.Call(held.addresses, shape[0], k.serial)
	return nil
}

// plainCall holds the arguments of a plain kernel.
type plainCall struct {
	addresses []unsafe.Pointer
	scalars   []uint64
}

var plainCalls = sync.Pool{New: func() any { return new(plainCall) }}

func (c *plainCall) add(o *grid.Operand, size int) error {
	first, err := part(o.Buffer, o.Offset*size, size)
	c.addresses = append(c.addresses, unsafe.Pointer(unsafe.SliceData(first)))
	return err
}

func (c *plainCall) release() {
	clear(c.addresses)
	c.addresses, c.scalars = c.addresses[:0], c.scalars[:0]
	plainCalls.Put(c)
}
