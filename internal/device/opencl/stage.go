package opencl

import (
	"errors"
	"math/bits"

	"github.com/halfulp/halfulp/internal/dtype"
)

// maxStages bounds the calls of Run that work at once, and so the memory that they hold.
const maxStages = 4

// stage is a command queue with a buffer for each operand, each made when first needed.
// One call of Run has it at a time.
type stage struct {
	queue   uintptr
	buffers []buffer
}

type buffer struct {
	handle uintptr
	size   int
}

func (s *stage) prepare(d *Device, operands int) (err error) {
	for len(s.buffers) < operands {
		s.buffers = append(s.buffers, buffer{})
	}
	if s.queue == 0 {
		const inOrder = 0
		s.queue, err = d.cl.create(createQueue, d.context, d.device, inOrder)
	}
	return err
}

// reserve makes an operand's buffer hold at least size bytes.
func (s *stage) reserve(d *Device, operand, size int) error {
	b := &s.buffers[operand]
	if b.size >= size {
		return nil
	}
	if err := b.release(d.cl); err != nil {
		return err
	}
	size = 1 << bits.Len(uint(size-1)) // so that growing inputs seldom need a new one
	const hostPointer = 0
	handle, err := d.cl.create(createBuffer, d.context, memReadWrite, uintptr(size), hostPointer)
	if err == nil {
		*b = buffer{handle, size}
	}
	return err
}

// transfer is writeBuffer or readBuffer. It waits, so that no driver is left holding Go's memory.
func (s *stage) transfer(cl api, direction entry, operand int, host dtype.Slice) error {
	const offset, waitCount, waitList, event = 0, 0, 0, 0
	return cl.call(direction, s.queue, s.buffers[operand].handle, blocking, offset,
		uintptr(host.Len*host.Type.Size()), uintptr(host.Data), waitCount, waitList, event)
}

func (b *buffer) release(cl api) error {
	handle := b.handle
	if *b = (buffer{}); handle == 0 {
		return nil
	}
	return cl.call(releaseBuffer, handle)
}

// release leaves the stage as new.
func (s *stage) release(cl api) (err error) {
	if s.queue != 0 {
		err = errors.Join(cl.call(finish, s.queue), cl.call(releaseQueue, s.queue))
	}
	for i := range s.buffers {
		err = errors.Join(err, s.buffers[i].release(cl))
	}
	*s = stage{}
	return err
}
