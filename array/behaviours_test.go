package array_test

import (
	"math"
	"runtime/debug"
	"testing"

	"github.com/halfulp/halfulp/array"
	"github.com/halfulp/halfulp/half"
)

// Each test here is a mistake that another array library has made.

func TestNarrowingKeepsNaN(t *testing.T) {
	x := array.From(open(t), []float32{math.Float32frombits(0x7f800001)})
	if got := read(t, array.Cast[half.BFloat16](x))[0]; !got.IsNaN() {
		t.Errorf("got %v", got)
	}
}

func TestLengthDoesNotMatter(t *testing.T) {
	dev := open(t)
	for n := 1; n <= 32; n++ {
		expect(t, array.Rsqrt(array.From(dev, repeat(half.NewBFloat16(0.53125), n))), repeat(half.NewBFloat16(1.375), n)...)
	}
	for _, n := range []int{3, 4} {
		expect(t, array.Fmod(array.From(dev, repeat(1e308, n)), array.From(dev, repeat(0.5, n))), repeat(0.0, n)...)
	}
}

func TestNeighboursDoNotMatter(t *testing.T) {
	dev, inputs := open(t), []float32{0x1p-126, 1e8, 1, 1}
	for _, f := range []func(array.Array[float32], ...array.Option) array.Array[float32]{array.Sin[float32], array.Cos[float32], array.Tan[float32]} {
		for i, y := range read(t, f(array.From(dev, inputs))) {
			expect(t, f(array.From(dev, inputs[i:i+1])), y)
		}
	}
}

func TestProductsAreNotContracted(t *testing.T) {
	dev := open(t)
	of := func(x float32) array.Array[float32] { return array.From(dev, []float32{x}) }
	a, b, c, d := of(2396747), of(7), of(2396747), of(7)
	expect(t, a.Mul(b).Sub(c.Mul(d)), 0)
	expect(t, a.Mul(b).Eval().Sub(c.Mul(d).Eval()), 0)
}

func TestFusedCastsRound(t *testing.T) {
	var sevenths, want []float32
	for k := range 20 {
		sevenths = append(sevenths, float32(k)/7)
		want = append(want, half.NewFloat16(sevenths[k]).Float32())
	}
	back := array.Cast[float32](array.Cast[half.Float16](array.From(open(t), sevenths)))
	expect(t, back, want...)
	expect(t, back.Slice(0, 1, 2), 0x1.248p-3)
}

func TestHalfSumsDoNotStall(t *testing.T) {
	dev, one := open(t), half.NewFloat16(1.0)
	for _, n := range []int{3000, 6000} {
		want, ones := half.NewFloat16(float64(n)), array.From(dev, repeat(one, 40*n))
		expect(t, array.Sum(ones.Slice(0, 0, n)), want)
		expect(t, array.Sum(ones.Stride(0, 40)), want)
		expect(t, array.Sum(ones.Reshape(n, 40), 0), repeat(want, 40)...)
	}
}

func TestScalarsKeepTheirBits(t *testing.T) {
	dev := open(t)
	ones := array.From(dev, []float32{1, 1})
	for _, c := range []float32{0x1.555556p-2, 0x1.6a09e6p-1, 0x1.6a09e6p-4} {
		expect(t, ones.Mul(array.Scalar(dev, c)), c, c)
		expect(t, ones.Mul(ones.Const(float64(c))), c, c)
	}
	const c = 0x1.0000000000001p+0
	expect(t, array.From(dev, []float64{1, 1}).Mul(array.Scalar(dev, c)), c, c)
}

func TestManyArguments(t *testing.T) {
	dev := open(t)
	u, v := array.Zeros[float32](dev, 10), array.Zeros[float32](dev, 10)
	wantU, wantV := make([]float32, 10), make([]float32, 10)
	for round := range uint64(1000) {
		fresh := noise[float32](round, 10)
		u = u.Add(array.From(dev, fresh))
		v = v.Add(u)
		for i := range fresh {
			wantU[i] += fresh[i]
			wantV[i] += wantU[i]
		}
	}
	expect(t, v, wantV...)
	if s := dev.Stats(); s.Compiled > 4 || s.Launched > 20 {
		t.Errorf("1000 inputs took %+v", s)
	}
	expect(t, u, wantU...)
}

func TestDepth(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(4 << 20))
	dev := open(t)
	x := array.From(dev, []float32{0})
	for range 110_000 {
		x = x.Add(x.Const(1))
	}
	expect(t, x, 110_000)
	if s := dev.Stats(); s.Compiled > 2 || s.BytesIdle > 1024 {
		t.Errorf("the chain took %+v", s)
	}
}

func TestCacheTellsArgumentsApart(t *testing.T) {
	for first := range 2 {
		dev := open(t)
		a, b := array.From(dev, []float32{1, 2}), array.From(dev, []float32{10, 20})
		turns := [...]func(){func() { expect(t, a.Add(b), 11, 22) }, func() { expect(t, a.Add(a), 2, 4) }}
		turns[first]()
		turns[1-first]()
	}
}
