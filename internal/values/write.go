package values

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/number"
	"github.com/halfulp/halfulp/internal/wholefile"
)

// Notation is how floats are written as text.
type Notation uint8

// The notations. Both read back to the same bits.
const (
	Decimal Notation = iota
	Hex
)

// WriteText writes a vector one value to a line. Of any higher rank it writes
// each run along the last axis as a line, with spaces between the values.
func WriteText(w io.Writer, a Array, notation Notation) error {
	return writeText(w, a, notation, ' ')
}

// WriteFile writes a to path, whole or not at all. The extension decides the
// format: .npy, .csv with commas, .tsv with tabs, or else that of [WriteText].
func WriteFile(path string, a Array, notation Notation) error {
	if err := CheckOutput(path, a.Data.Type); err != nil {
		return err
	}
	return fileError(path, wholefile.Write(path, func(w io.Writer) error {
		if format := formatOf(path); format != npyFormat {
			return writeText(w, a, notation, format.separator())
		}
		return writeNPY(w, a)
	}))
}

// WriteString writes text to a file, whole or not at all.
func WriteString(path, text string) error {
	return fileError(path, wholefile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}))
}

// CheckOutput reports whether the format that path names can hold type t,
// so that a command can refuse before it computes.
func CheckOutput(path string, t dtype.Type) error {
	switch format := formatOf(path); {
	case path == "":
		return errors.New("the output file has no name")
	case format == npyFormat && npyCodes[t] == "":
		return fileError(path, fmt.Errorf(".npy has no %v type: write text, or cast the result with f32(), which is exact", t))
	case format.isForeign():
		return fileError(path, fmt.Errorf("%s files cannot be written: use .npy, .csv, .tsv or .txt", format))
	}
	return nil
}

// fileFormat is the extension of a file's name, in lower case.
type fileFormat string

const npyFormat fileFormat = ".npy"

func formatOf(path string) fileFormat { return fileFormat(strings.ToLower(filepath.Ext(path))) }

func (f fileFormat) isKnown() bool { return f == npyFormat || f == ".txt" || f.separator() != ' ' }

// isForeign reports whether the name promises something that text would not be.
func (f fileFormat) isForeign() bool {
	switch f {
	case ".npz", ".safetensors", ".json", ".gz", ".zip", ".xlsx", ".h5", ".pt", ".parquet":
		return true
	}
	return false
}

func (f fileFormat) separator() separator {
	switch f {
	case ".csv":
		return ','
	case ".tsv":
		return '\t'
	}
	return ' '
}

func writeText(w io.Writer, a Array, notation Notation, between separator) error {
	appendNumber, width := number.Append, 1
	if notation == Hex {
		appendNumber = number.AppendHex
	}
	if rank := len(a.Shape); rank > 1 {
		width = a.Shape[rank-1]
	}
	return writeElements(w, nil, a.Data.Len, func(dst []byte, i int) []byte {
		dst = appendNumber(dst, a.Data.Type, a.Data.Bits(i))
		if (i+1)%width == 0 {
			return append(dst, '\n')
		}
		return append(dst, byte(between))
	})
}

// writeElements writes start and then n elements, a buffer at a time.
func writeElements(w io.Writer, start []byte, n int, appendElement func(dst []byte, i int) []byte) error {
	buffer := start
	for i := range n {
		if len(buffer) >= bufferSize {
			if _, err := w.Write(buffer); err != nil {
				return err
			}
			buffer = buffer[:0]
		}
		buffer = appendElement(buffer, i)
	}
	_, err := w.Write(buffer)
	return err
}
