package table

import (
	"fmt"
	"strings"
	"testing"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/impl/impltest"
)

var ldexp = impltest.Scalar("ldexp", dtype.F16)

func npy(descr, order, data string) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (2, 3)}", descr, order)
	return "\x93NUMPY\x01\x00" + string(rune(len(header))) + "\x00" + header + data
}

func TestSpellings(t *testing.T) {
	for _, text := range []string{
		"3 -1 1.5", "x,n,y\r\n3,-1,1.5\r\n3,-1,1.5\r\n", "x;n;y\n3;-1;1,5\n", "0x1.8p1\t-1\t0x1.8p0", "0x4200 0xFFFFFFFF 0x3e00",
		npy("<u2", "False", "\x00\x00\x00\x00\x00\x00\x00\x42\xff\xff\x00\x3e"),
		npy(">f2", "True", "\x00\x00\x42\x00\x00\x00\xbc\x00\x00\x00\x3e\x00"),
	} {
		recorded, err := Open("-", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		if got := impltest.Answer(t, recorded, ldexp, "3 -1"); got != "1.5" {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"": "empty", "# nothing\n": "no values", "x y\n1 2\n": "line 2 has 2 values, not 3", "1 0.5 1": "line 1, column 2",
		"0x3c 0 1": "a value or an encoding", "3c00 0 3c00": "put 0x", "1 0 1\n\n1 0 2": "line 1 and line 3 have the same input",
		npy("<u2", "False", "\x00"): "promises 12 bytes", npy("|u1", "False", "123456"): "16 bits, not 8",
	} {
		recorded, err := Open("-", strings.NewReader(text))
		if err == nil {
			_, err = recorded.Load(t.Context(), ldexp)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
