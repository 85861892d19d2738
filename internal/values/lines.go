package values

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
)

// ErrNotText is the error of a line that holds a zero byte.
var ErrNotText = errors.New("found a zero byte: the file is neither .npy nor text in UTF-8, or in UTF-16 with a byte-order mark")

// Lines splits text in UTF-8, or in UTF-16 with a byte-order mark, into lines. The mark stays.
func Lines(source io.Reader) *bufio.Scanner {
	r := bufio.NewReader(source)
	if head, _ := r.Peek(2); string(head) == "\xff\xfe" || string(head) == "\xfe\xff" {
		return newLineScanner(newUTF16Reader(r, head[0] == 0xfe))
	}
	return newLineScanner(r)
}

// newLineScanner splits r into lines of any length that end in LF, CRLF or CR.
func newLineScanner(r io.Reader) *bufio.Scanner {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, bufferSize), math.MaxInt)
	searched := 0 // so that a long line from a pipe is not searched over and over
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := len(data)
		if i := bytes.IndexAny(data[searched:], "\n\r\x00"); i >= 0 {
			end = searched + i
		}
		ending := data[end:]
		switch {
		case len(ending) > 0 && ending[0] == 0:
			return 0, nil, ErrNotText
		case len(data) == 0, !atEOF && (len(ending) == 0 || string(ending) == "\r"):
			searched = end
			return 0, nil, nil
		}
		searched = 0
		if bytes.HasPrefix(ending, []byte("\r\n")) {
			return end + 2, data[:end], nil
		}
		return min(end+1, len(data)), data[:end], nil
	})
	return scanner
}

// utf16Reader turns UTF-16 into UTF-8. Characters beyond 16 bits, which no
// number holds, become U+FFFD.
type utf16Reader struct {
	source    *bufio.Reader
	bigEndian bool
	pending   bytes.Buffer
	err       error
}

func newUTF16Reader(source *bufio.Reader, bigEndian bool) io.Reader {
	return &utf16Reader{source: source, bigEndian: bigEndian}
}

func (u *utf16Reader) Read(p []byte) (int, error) {
	var unit [2]byte
	for u.err == nil && u.pending.Len() < len(p) {
		if _, u.err = io.ReadFull(u.source, unit[:]); u.err != nil {
			break
		}
		if u.bigEndian {
			unit[0], unit[1] = unit[1], unit[0]
		}
		u.pending.WriteRune(rune(unit[0]) | rune(unit[1])<<8)
	}
	switch {
	case u.pending.Len() > 0:
		return u.pending.Read(p)
	case errors.Is(u.err, io.ErrUnexpectedEOF):
		return 0, errors.New("the UTF-16 text ends in the middle of a character")
	}
	return 0, u.err
}
