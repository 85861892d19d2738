package grid

// Buffer is memory that an engine has allocated.
type Buffer interface {
	// Size is the number of bytes.
	Size() int
	// Free releases the memory once queued work is done with it.
	Free() error
}

// Operand is an input or an output of a launch. Its element at a point of the grid has the
// index Offset + Σ point[axis]*Strides[axis], counted in elements. Strides may be negative.
type Operand struct {
	Buffer  Buffer // nil for a Scalar or a Position
	Offset  int
	Strides []int  // one for each axis; nil for a Scalar
	Bits    uint64 // of a Scalar
}

// Words is the length of what Arguments returns.
func (k *Kernel) Words() int {
	words := k.Rank + len(k.Outputs)*(1+k.Rank)
	for _, port := range k.Inputs {
		if words++; port.Access != Scalar {
			words += k.Rank
		}
	}
	return words
}

// Arguments encodes a launch for a device's kernel. First comes the shape. Then each
// output and each input has a word: a Scalar's bits, a Position's offset, or what base
// gives for memory, such as the address of the element at the offset. All but a Scalar's
// is followed by the strides.
func (k *Kernel) Arguments(shape []int, outputs, inputs []Operand, base func(o *Operand, elementSize int) uint64) []uint64 {
	words := make([]uint64, 0, k.Words())
	add := func(values []int) {
		for _, v := range values {
			words = append(words, uint64(v))
		}
	}
	encode := func(ports []Port, operands []Operand) {
		for i, port := range ports {
			switch o := &operands[i]; port.Access {
			case Scalar:
				words = append(words, o.Bits)
				continue
			case Position:
				words = append(words, uint64(o.Offset))
			default:
				words = append(words, base(o, k.Slots[port.Slot].Type.Size()))
			}
			add(operands[i].Strides)
		}
	}
	add(shape)
	encode(k.Outputs, outputs)
	encode(k.Inputs, inputs)
	return words
}
