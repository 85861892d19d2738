package half_test

import (
	"math"
	"testing"

	"github.com/halfulp/halfulp/half"
)

func TestWidenAndClassify(t *testing.T) { both(t, f16.testWiden, bf16.testWiden) }

func (k kind[H]) testWiden(t *testing.T) {
	minNormal := math.Ldexp(1, 1-k.bias)
	for i := range 1 << 16 {
		h, x := k.fromBits(uint16(i)), k.signed(uint16(i))
		if h.Bits() != uint16(i) || !same(h.Float64(), x) || !same(float64(h.Float32()), x) {
			t.Fatalf("%#04x widens to %x and %x, want %x", i, h.Float32(), h.Float64(), x)
		}
		abs := math.Abs(x)
		finite := abs <= math.MaxFloat64
		got := [...]bool{h.IsNaN(), h.IsInf(1), h.IsInf(-1), h.IsInf(0), h.IsFinite(), h.IsNormal(), h.IsSubnormal(), h.Signbit()}
		want := [...]bool{
			math.IsNaN(x), math.IsInf(x, 1), math.IsInf(x, -1), math.IsInf(x, 0),
			finite, finite && abs >= minNormal, 0 < abs && abs < minNormal, i >= sign,
		}
		if got != want {
			t.Fatalf("%#04x is classed as %v, want %v", i, got, want)
		}
	}
}

// expect checks x and -x in every mode, given what |x| becomes when rounded
// down, to nearest, up and by truncation.
func (k kind[H]) expect(t *testing.T, x float64, down, nearest, up, truncated uint16) {
	for mode, want := range [...][2]uint16{
		half.ToNearestEven: {nearest, nearest},
		half.ToZero:        {down, down},
		half.ToPositiveInf: {up, down},
		half.ToNegativeInf: {down, up},
		half.Truncate:      {truncated, truncated},
	} {
		mode := half.RoundingMode(mode)
		for side, x := range [...]float64{x, -x} {
			check := func(route string, got H) {
				if want := want[side] | uint16(side*sign); got.Bits() != want {
					t.Fatalf("%s(%x), %v: got %#04x, want %#04x", route, x, mode, got.Bits(), want)
				}
			}
			fits := float64(float32(x)) == x
			check("Round64", k.round64(x, mode))
			if fits {
				check("Round32", k.round32(float32(x), mode))
			}
			if mode == half.ToNearestEven {
				check("New64", k.new64(x))
			}
			if mode == half.ToNearestEven && fits {
				check("New32", k.new32(float32(x)))
			}
		}
	}
}

// Rounding steps only at values of the type and at midpoints, so this visits
// each of them, and its closest neighbours in float32 and in float64.
func TestNarrowAtEveryStep(t *testing.T) { both(t, f16.testNarrow, bf16.testNarrow) }

func (k kind[H]) testNarrow(t *testing.T) {
	toward := func(x, y float64) [2]float64 {
		narrow := math.Nextafter32(float32(x), float32(y))
		return [2]float64{math.Nextafter(x, y), float64(narrow)}
	}
	for b := range k.inf {
		low, middle, high := toFloat64(k.exact(b)), toFloat64(k.midpoint(b)), toFloat64(k.exact(b+1))
		k.expect(t, low, b, b, b, b)
		k.expect(t, middle, b, b+b%2, b+1, b)
		for i := range 2 {
			k.expect(t, toward(low, high)[i], b, b, b+1, b)
			k.expect(t, toward(middle, low)[i], b, b, b+1, b)
			k.expect(t, toward(middle, high)[i], b, b+1, b+1, b)
			k.expect(t, toward(high, low)[i], b, b+1, b+1, b)
		}
	}
	for exp := k.bias + 1; exp <= 1023; exp++ {
		k.expect(t, math.Ldexp(1, exp), k.inf-1, k.inf, k.inf, k.inf)
	}
	for exp := -k.bias - k.fractionBits - 1; exp >= -1074; exp-- {
		k.expect(t, math.Ldexp(1.25, exp), 0, 0, 1, 0)
	}
	k.expect(t, math.MaxFloat64, k.inf-1, k.inf, k.inf, k.inf)
	k.expect(t, math.Inf(1), k.inf, k.inf, k.inf, k.inf)
}

func TestNaNStaysNaN(t *testing.T) { both(t, f16.testNaN, bf16.testNaN) }

func (k kind[H]) testNaN(t *testing.T) {
	for bit := range 52 {
		x := math.Float64frombits(0xfff<<52 | 1<<bit)
		y := math.Float32frombits(0x7f800000 | 1<<(bit%23))
		for mode := range half.Truncate + 1 {
			for _, h := range []H{k.new64(x), k.new32(y), k.round64(x, mode), k.round32(y, mode)} {
				if !h.IsNaN() {
					t.Errorf("payload bit %d, %v: got %v", bit, mode, h)
				}
			}
		}
	}
}

func TestReportedDoubleRoundings(t *testing.T) {
	if got := half.NewFloat16(0x1.eedfff0068db9p+15).Float64(); got != 0x1.eecp+15 {
		t.Errorf("Float16: got %x", got)
	}
	if got := half.NewBFloat16(0x1.010000044b83p+0).Float64(); got != 0x1.02p+0 {
		t.Errorf("BFloat16: got %x", got)
	}
}

func TestUnknownModePanics(t *testing.T) {
	defer func() {
		if got := recover(); got != "half: unknown RoundingMode(5)" {
			t.Errorf("recovered %v", got)
		}
	}()
	half.RoundFloat16(1.0, half.Truncate+1)
}

func TestViewsShareMemory(t *testing.T) {
	type foreign uint16
	raw := append(make([]foreign, 0, 5), 0x3c00, 0x3f80)
	f, b := half.AsFloat16s(raw), half.AsBFloat16s(raw)
	if len(f) != 2 || cap(f) != 5 || f[0].Float32() != 1 || b[1].Float32() != 1 {
		t.Errorf("views are %v (capacity %d) and %v", f, cap(f), b)
	}
	if back := half.AsBits[foreign](f); &back[0] != &raw[0] || len(back) != 2 || cap(back) != 5 {
		t.Errorf("the view back is another slice: %v", back)
	}
	if half.AsFloat16s([]uint16(nil)) != nil || half.AsBits[uint16]([]half.BFloat16(nil)) != nil {
		t.Error("a view of nil is not nil")
	}
}

func BenchmarkConvert(b *testing.B) {
	x, f, bf := make([]float32, 1024), make([]half.Float16, 1024), make([]half.BFloat16, 1024)
	for i := range x {
		x[i] = float32(i-512) / 7
	}
	run := func(name string, convert func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				convert()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(x)), "ns/value")
		})
	}
	run("NewFloat16", func() {
		for i := range x {
			f[i] = half.NewFloat16(x[i])
		}
	})
	run("NewBFloat16", func() {
		for i := range x {
			bf[i] = half.NewBFloat16(x[i])
		}
	})
	run("Float16.Float32", func() {
		for i := range x {
			x[i] = f[i].Float32()
		}
	})
}
