package half_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"github.com/halfulp/halfulp/half"
)

// The texts beside a midpoint are too close for a float64 to tell from it.
func TestParseAtEveryMidpoint(t *testing.T) { both(t, f16.testParse, bf16.testParse) }

func (k kind[H]) testParse(t *testing.T) {
	for b := range k.inf {
		middle := k.midpoint(b)
		nudge := new(big.Float).SetMantExp(middle, -70)
		below, above := new(big.Float).Sub(middle, nudge), new(big.Float).Add(middle, nudge)
		for text, want := range map[string]uint16{
			below.Text('e', 30): b, middle.Text('g', 120): b + b%2, above.Text('e', 30): b + 1,
			below.Text('x', -1): b, middle.Text('x', -1): b + b%2, "-" + above.Text('p', 0): sign | (b + 1),
		} {
			got, err := k.parse(text)
			if got.Bits() != want || (err != nil) != (want&^sign == k.inf) {
				t.Fatalf("%s: got %#04x, %v; want %#04x", text, got.Bits(), err, want)
			}
		}
	}
}

func TestParseErrors(t *testing.T) {
	for _, tt := range []struct {
		text string
		bits uint16
		err  error
	}{
		{"", 0, strconv.ErrSyntax},
		{"1.5 ", 0, strconv.ErrSyntax},
		{"-65520", 0xfc00, strconv.ErrRange},
		{"-Infinity", 0xfc00, nil},
		{"-1e-99", 0x8000, nil},
	} {
		if got, err := half.ParseFloat16(tt.text); got.Bits() != tt.bits || !errors.Is(err, tt.err) {
			t.Errorf("%q: got %#04x, %v; want %#04x, %v", tt.text, got.Bits(), err, tt.bits, tt.err)
		}
	}
}

func TestEveryValueRoundTrips(t *testing.T) { both(t, f16.testRoundTrip, bf16.testRoundTrip) }

func (k kind[H]) testRoundTrip(t *testing.T) {
	for i := range 1 << 16 {
		h := k.fromBits(uint16(i))
		text, err := h.MarshalText()
		if err != nil || string(text) != h.String() || fmt.Sprint(h) != h.String() {
			t.Fatalf("%#04x prints as %s, %s and %v: %v", i, text, h.String(), h, err)
		}
		if back, err := k.parse(string(text)); err != nil || !same(back.Float64(), h.Float64()) {
			t.Fatalf("%#04x: %s reads back as %#04x, %v", i, text, back.Bits(), err)
		}
		var back H
		data, err := json.Marshal(h)
		if err = errors.Join(err, json.Unmarshal(data, &back)); err != nil || !same(back.Float64(), h.Float64()) {
			t.Fatalf("%#04x: JSON %s reads back as %#04x, %v", i, data, back.Bits(), err)
		}
	}
}

func TestVerbs(t *testing.T) {
	tenth := half.NewFloat16(0.1)
	for _, tt := range []struct {
		layout string
		value  any
		want   string
	}{
		{"%g", tenth, "0.1"},
		{"%.5g", tenth, "0.099976"},
		{"%f", tenth, "0.099976"},
		{"%.13f", tenth, "0.0999755859375"},
		{"%+.2E", tenth, "+1.00E-01"},
		{"%x", tenth, "0x1.998p-04"},
		{"%-6v|", tenth, "0.1   |"},
		{"%06g", tenth, "0000.1"},
		{"%q", tenth, `"0.1"`},
		{"%5s", tenth, "  0.1"},
		{"%#v", half.Float16FromBits(1), "half.Float16FromBits(0x0001)"},
		{"%d", half.NewBFloat16(2.0), "%!d(half.BFloat16=2)"},
		{"%+v", struct{ H half.Float16 }{tenth}, "{H:0.1}"},
		{"%v", half.AsFloat16s([]uint16{0x7bff, 1, 0x8000, 0x7c00, 0x7e00}), "[65504 6e-08 -0 +Inf NaN]"},
		{"%G", half.BFloat16FromBits(0x7f7f), "3.39E+38"},
	} {
		if got := fmt.Sprintf(tt.layout, tt.value); got != tt.want {
			t.Errorf("%s: got %s, want %s", tt.layout, got, tt.want)
		}
	}
}

func TestUnmarshalJSON(t *testing.T) {
	const before = 7.0
	for _, tt := range []struct {
		data string
		want float64
		err  string
	}{
		{`"1.5"`, 1.5, ""},
		{`"\u002dinf"`, math.Inf(-1), ""},
		{`1.00048828125000000000000001`, 1 + 0x1p-10, ""},
		{`null`, before, ""},
		{`70000`, before, "out of range"},
		{`true`, before, "invalid syntax"},
		{`""`, before, "invalid syntax"},
	} {
		h := half.NewFloat16(before)
		err := json.Unmarshal([]byte(tt.data), &h)
		if h.Float64() != tt.want || (err == nil) != (tt.err == "") || !strings.Contains(fmt.Sprint(err), tt.err) {
			t.Errorf("%s: got %v, %v; want %v, %s", tt.data, h, err, tt.want, tt.err)
		}
	}
}

func TestUnmarshalTextReadsItsOwnType(t *testing.T) {
	var f half.Float16
	var b half.BFloat16
	if err := errors.Join(f.UnmarshalText([]byte("1")), b.UnmarshalText([]byte("1"))); err != nil {
		t.Fatal(err)
	}
	if f.Bits() != 0x3c00 || b.Bits() != 0x3f80 {
		t.Errorf("got %#v and %#v", f, b)
	}
}
