package values

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/halfulp/halfulp/internal/dtype"
)

const (
	bufferSize  = 64 << 10
	unknownSize = -1
)

// Read reads VALUES as elements of type t: a list such as "1.5,-0x1p-3,inf",
// with the rows of a matrix parted by ";", or "@FILE", or "@-" for stdin.
// Each value is rounded once to a float type, and must fit any other exactly.
// An error is one line that says where and why.
func Read(arg string, t dtype.Type, stdin io.Reader) (Array, error) {
	path, isFile := strings.CutPrefix(arg, "@")
	switch {
	case !isFile:
		return parseList(arg, t)
	case path == "":
		return Array{}, errors.New("@ needs a file name, or - for standard input")
	case path == "-":
		a, err := decode(stdin, unknownSize, t)
		return a, fileError("standard input", err)
	}
	a, err := readFile(path, t)
	return a, fileError(path, err)
}

func readFile(path string, t dtype.Type) (Array, error) {
	f, err := os.Open(path)
	if err != nil {
		return Array{}, err
	}
	defer func() { _ = f.Close() }() // nothing was written

	size := int64(unknownSize)
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		size = info.Size()
	}
	return decode(f, size, t)
}

// decode chooses a reader by the first bytes, since a pipe has no name to go by.
func decode(source io.Reader, size int64, t dtype.Type) (Array, error) {
	r := bufio.NewReaderSize(source, bufferSize)
	head, err := r.Peek(512)
	if errors.Is(err, io.EOF) {
		// Reading a terminal again would wait for a second end of file.
		r = bufio.NewReader(bytes.NewReader(head))
	} else if err != nil {
		return Array{}, err
	}

	if bytes.HasPrefix(head, []byte(npyMagic)) {
		return readNPY(r, size, t)
	}
	text, err := asUTF8(r, head)
	if err != nil {
		return Array{}, err
	}
	return readText(text, t)
}

// asUTF8 returns the text of a file that begins with head.
func asUTF8(r *bufio.Reader, head []byte) (io.Reader, error) {
	switch start := string(head[:min(len(head), 4)]); {
	case strings.HasPrefix(start, "PK\x03\x04"):
		return nil, errors.New("a zip archive, such as .npz or .xlsx, cannot be read: save the array as .npy or CSV")
	case strings.HasPrefix(start, "\x1f\x8b"):
		return nil, errors.New("the file is compressed with gzip: unpack it first")
	case strings.HasPrefix(start, "\xff\xfe"), strings.HasPrefix(start, "\xfe\xff"):
		return newUTF16Reader(r, head[0] == 0xfe), nil
	}
	return r, nil
}

// fileError puts the file's name, once, before a non-nil err.
func fileError(name string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if strings.ContainsAny(name, "\r\n") {
		name = strconv.Quote(name)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// count returns a phrase such as "1 value" or "2 values".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
