package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/halfulp/halfulp/half"
	"github.com/halfulp/halfulp/internal/dtype"
)

// inputs returns n elements of each argument, the same in every run.
func (f *function) inputs(t dtype.Type, n int) []dtype.Slice {
	args := make([]dtype.Slice, len(f.args))
	for j, domain := range f.args {
		r, s := rand.New(rand.NewPCG(1, uint64(j))), domain.in(t)
		args[j] = dtype.Make(t, n)
		for i := range n {
			x := s.lo + (s.hi-s.lo)*r.Float64()
			if s.isPowers {
				x = math.Exp2(x)
			}
			args[j].SetBits(i, encode(t, x))
		}
	}
	return args
}

// verify keeps a wrong symbol or a broken kernel from posting a time. It is no test of
// accuracy: its tolerance has to cover the errors of package math.
func (f *function) verify(result dtype.Slice, args []dtype.Slice) error {
	t := result.Type
	relative := max(math.Ldexp(16, -t.Precision()), 1e-9)
	for i := range result.Len {
		var want float64
		if f.unary != nil {
			want = f.unary(decode(args[0], i))
		} else {
			want = f.binary(decode(args[0], i), decode(args[1], i))
		}
		tolerance := relative * max(math.Abs(want), math.Ldexp(1, t.MinExp()))
		if got := decode(result, i); result.Bits(i) != encode(t, want) && !(math.Abs(got-want) <= tolerance) {
			return fmt.Errorf("%s in %v gives %g, not %g, where its first argument is %g", f.name, t, got, want, decode(args[0], i))
		}
	}
	return nil
}

// poison fills s with NaN, so that verify notices an element that was not written.
func poison(s dtype.Slice) {
	for i := range s.Len {
		s.SetBits(i, s.Type.Mask())
	}
}

func encode(t dtype.Type, x float64) uint64 {
	switch t {
	case dtype.F16:
		return uint64(half.NewFloat16(x).Bits())
	case dtype.BF16:
		return uint64(half.NewBFloat16(x).Bits())
	case dtype.F32:
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func decode(s dtype.Slice, i int) float64 {
	switch s.Type {
	case dtype.F16:
		return dtype.View[half.Float16](s)[i].Float64()
	case dtype.BF16:
		return dtype.View[half.BFloat16](s)[i].Float64()
	case dtype.F32:
		return float64(dtype.View[float32](s)[i])
	}
	return dtype.View[float64](s)[i]
}
