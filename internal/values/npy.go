package values

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/number"
)

// npyElement is how a .npy file stores one element.
type npyElement struct {
	kind  byte // b, i, u or f
	size  int
	order binary.ByteOrder
	float dtype.Type // if kind is f
}

func newNPYElement(order, code string) npyElement {
	e := npyElement{kind: code[0], size: int(code[1] - '0'), order: binary.NativeEndian}
	switch order {
	case "<":
		e.order = binary.LittleEndian
	case ">":
		e.order = binary.BigEndian
	}
	for _, t := range dtype.Floats {
		if npyCodes[t] == code {
			e.float = t
		}
	}
	return e
}

func (e npyElement) load(p []byte) uint64 {
	switch e.size {
	case 1:
		return uint64(p[0])
	case 2:
		return uint64(e.order.Uint16(p))
	case 4:
		return uint64(e.order.Uint32(p))
	}
	return e.order.Uint64(p)
}

// convert rounds the element at the start of p to type t.
func (e npyElement) convert(t dtype.Type, p []byte) (uint64, error) {
	raw, negative := e.load(p), false
	switch unused := 64 - 8*e.size; e.kind {
	case 'f':
		bits, err := number.FromFloat(t, e.float, raw)
		if err != nil {
			return 0, fmt.Errorf("%s is %w", number.Format(e.float, raw), err)
		}
		return bits, nil
	case 'b':
		raw = min(raw, 1)
	case 'i':
		if signed := int64(raw<<unused) >> unused; signed < 0 {
			raw, negative = -uint64(signed), true
		}
	}
	bits, err := number.FromInteger(t, negative, raw)
	switch {
	case err == nil:
		return bits, nil
	case negative:
		return 0, fmt.Errorf("-%d is %w", raw, err)
	}
	return 0, fmt.Errorf("%d is %w", raw, err)
}

func readNPY(r *bufio.Reader, fileSize int64, t dtype.Type) (Array, error) {
	h, err := readNPYHeader(r)
	if err != nil {
		return Array{}, err
	}
	dataSize := h.elements * h.elem.size
	errCut := fmt.Errorf("the file is cut short: its .npy header promises %s of data", count(dataSize, "byte"))

	// From a pipe, memory grows only as data arrives.
	capacity := 0
	if fileSize != unknownSize {
		if held := fileSize - h.size; held < int64(dataSize) {
			return Array{}, fmt.Errorf("%w, and %d follow", errCut, held)
		}
		capacity = h.elements
	}
	out := newBuilder(t, capacity)

	buffer := make([]byte, min(dataSize, bufferSize))
	for left := dataSize; left > 0; left -= len(buffer) {
		buffer = buffer[:min(left, len(buffer))]
		if err := readFull(r, buffer, errCut); err != nil {
			return Array{}, err
		}
		for at := 0; at < len(buffer); at += h.elem.size {
			bits, err := h.elem.convert(t, buffer[at:])
			if err != nil {
				return Array{}, fmt.Errorf("element %d: %w", out.len+1, err)
			}
			out.add(bits)
		}
	}
	if _, err := r.ReadByte(); err == nil {
		return Array{}, errors.New("more data follows the array that the .npy header describes: save one array to a file")
	} else if !errors.Is(err, io.EOF) {
		return Array{}, err
	}

	if h.fortran {
		return rowMajor(out.array(h.shape...)), nil
	}
	return out.array(h.shape...), nil
}

func writeNPY(w io.Writer, a Array) error {
	header := appendNPYHeader(nil, a.Data.Type, a.Shape)
	return writeElements(w, header, a.Data.Len, func(dst []byte, i int) []byte {
		return binary.LittleEndian.AppendUint64(dst, a.Data.Bits(i))[:len(dst)+a.Data.Type.Size()]
	})
}
