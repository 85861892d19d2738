package values

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/number"
)

// File is a file held in memory, to be read once the types of its columns are known.
type File struct {
	Name string
	data []byte
}

// Hold reads the file at path, or stdin for "-".
func Hold(path string, stdin io.Reader) (*File, error) {
	f := &File{Name: path}
	var err error
	switch path {
	case "":
		return nil, errors.New("name a file, or - for standard input")
	case "-":
		f.Name = "standard input"
		f.data, err = io.ReadAll(stdin)
	default:
		f.data, err = os.ReadFile(path)
	}
	if err == nil && len(f.data) == 0 {
		err = errors.New("the file is empty")
	}
	if err != nil {
		return nil, fileError(f.Name, err)
	}
	return f, nil
}

// Columns is a table of at least one row.
type Columns struct {
	Data  []dtype.Slice
	lines []int // of each row, in text
}

// Place says where in the file a row is.
func (c Columns) Place(row int) string {
	if c.lines == nil {
		return fmt.Sprintf("row %d", row+1)
	}
	return fmt.Sprintf("line %d", c.lines[row])
}

// Columns reads a table with a column of each type. Values are as for Read, but may also be
// encodings: in text, 0x and exactly as many digits as the type has, such as 0x3f800000 for
// an f32's 1; in a .npy file, unsigned integers as wide as the first column's type.
func (f *File) Columns(types []dtype.Type) (Columns, error) {
	read := textColumns
	if bytes.HasPrefix(f.data, []byte(npyMagic)) {
		read = npyColumns
	}
	c, err := read(f.data, types)
	return c, fileError(f.Name, err)
}

func textColumns(data []byte, types []dtype.Type) (Columns, error) {
	text, err := asUTF8(bufio.NewReader(bytes.NewReader(data)), data)
	if err != nil {
		return Columns{}, err
	}
	tab := &table{elem: types[0], columns: types, out: newBuilder(dtype.I64, 0)}
	all, err := tab.read(text)
	if err != nil {
		return Columns{}, err
	}
	c := Columns{lines: tab.lines}
	for k, t := range types {
		column := dtype.Make(t, tab.rows)
		for row := range tab.rows {
			column.SetBits(row, all.Data.Bits(row*len(types)+k))
		}
		c.Data = append(c.Data, column)
	}
	return c, nil
}

// parseRecorded reads a value or an encoding.
func parseRecorded(t dtype.Type, cell string) (uint64, error) {
	unsigned := strings.TrimLeft(cell, "+-")
	digits, prefixed := strings.CutPrefix(strings.ToLower(unsigned), "0x")
	bits, notHex := strconv.ParseUint(digits, 16, 64)
	whole := notHex == nil && len(digits) == 2*t.Size() && unsigned == cell
	switch {
	case prefixed && whole && t != dtype.Bool:
		return bits, nil
	case prefixed && t.IsFloat() && !errors.Is(notHex, strconv.ErrSyntax) && bits != 0:
		return 0, fmt.Errorf("%s may be a value or an encoding: a value needs an exponent, as in 0x1p0, and an encoding of %v has %d digits and no sign",
			number.Quote(cell), t, 2*t.Size())
	}
	value, err := parseCell(t, cell)
	if err != nil && whole && !prefixed {
		return 0, fmt.Errorf("%w: put 0x before an encoding", err)
	}
	return value, err
}

func npyColumns(data []byte, types []dtype.Type) (Columns, error) {
	h, err := readNPYHeader(bytes.NewReader(data))
	if err != nil {
		return Columns{}, err
	}
	body, size := data[h.size:], h.elem.size
	switch {
	case len(h.shape) != 2 || h.shape[1] != len(types):
		return Columns{}, fmt.Errorf("the array has the shape %v, not rows of %d values", h.shape, len(types))
	case h.elements == 0:
		return Columns{}, errors.New("there are no values")
	case len(body) != h.elements*size:
		return Columns{}, fmt.Errorf("the .npy header promises %s of data, and %d follow", count(h.elements*size, "byte"), len(body))
	case h.elem.kind == 'u' && size != types[0].Size():
		return Columns{}, fmt.Errorf("unsigned integers are encodings, and those of %v have %d bits, not %d", types[0], types[0].Bits(), 8*size)
	}
	rows, rowStep, columnStep := h.shape[0], len(types), 1
	if h.fortran {
		rowStep, columnStep = 1, rows
	}
	var c Columns
	for k, t := range types {
		elem := h.elem
		if elem.kind == 'u' {
			elem.kind = 'i' // a negative integer has wrapped around
		}
		column := dtype.Make(t, rows)
		for row := range rows {
			p := body[(row*rowStep+k*columnStep)*size:]
			bits := elem.load(p)
			if h.elem.kind != 'u' || !t.IsFloat() {
				if bits, err = elem.convert(t, p); err != nil {
					return Columns{}, fmt.Errorf("row %d, column %d: %w", row+1, k+1, err)
				}
			}
			column.SetBits(row, bits)
		}
		c.Data = append(c.Data, column)
	}
	return c, nil
}
