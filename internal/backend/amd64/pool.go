package amd64

import "encoding/binary"

// pool holds a kernel's constants, each a whole vector so that any instruction can read it.
type pool struct {
	width   int
	data    []byte
	offsets map[string]int32
}

// poolBias is how far into the pool its base register points, so that more
// constants are in reach of a short displacement.
const poolBias = 128

// add returns the displacement of content, which it pads to whole vectors by repeating it.
func (p *pool) add(content []byte) int32 {
	for len(content) < p.width {
		content = append(content, content...)
	}
	offset, ok := p.offsets[string(content)]
	if !ok {
		offset = int32(len(p.data)) - poolBias
		p.offsets[string(content)] = offset
		p.data = append(p.data, content...)
	}
	return offset
}

// elements adds values of the given size.
func (p *pool) elements(size int, values ...uint64) int32 {
	content := make([]byte, 0, max(p.width, size*len(values))+8)
	for _, v := range values {
		content = binary.LittleEndian.AppendUint64(content, v)[:len(content)+size]
	}
	return p.add(content)
}
