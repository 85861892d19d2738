package array_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/halfulp/halfulp/array"
)

// view is a call of one of the methods that make views.
type view struct {
	method string
	args   []int
}

func randomView(r *rand.Rand, shape []int) view {
	if len(shape) == 0 {
		return view{"BroadcastTo", []int{1 + r.IntN(4)}}
	}
	axis := r.IntN(len(shape))
	switch r.IntN(6) {
	case 0:
		return view{"Transpose", r.Perm(len(shape))}
	case 1:
		start := r.IntN(shape[axis]/2 + 1)
		return view{"Slice", []int{axis, start, shape[axis] - r.IntN((shape[axis]-start)/2+1)}}
	case 2:
		return view{"Stride", []int{axis, []int{-1, -1, 2, -2, 3}[r.IntN(5)]}}
	case 3:
		to := slices.Insert(slices.Clone(shape), 0, 1+r.IntN(2))
		if shape[axis] == 1 {
			to[1+axis] = 3
		}
		return view{"BroadcastTo", to[r.IntN(2):]}
	}
	var to []int
	rest := size(shape)
	for range r.IntN(4) {
		if factor := 1 + r.IntN(6); rest%factor == 0 {
			to, rest = append(to, factor), rest/factor
		}
	}
	return view{"Reshape", slices.Insert(to, r.IntN(len(to)+1), rest)}
}

func applyView[T array.Element](v view, a array.Array[T]) array.Array[T] {
	switch v.method {
	case "Transpose":
		return a.Transpose(v.args...)
	case "Slice":
		return a.Slice(v.args[0], v.args[1], v.args[2])
	case "Stride":
		return a.Stride(v.args[0], v.args[1])
	case "BroadcastTo":
		return a.BroadcastTo(v.args...)
	}
	return a.Reshape(v.args...)
}

// naive is an array that knows nothing of strides: every operation copies.
type naive struct {
	shape []int
	data  []int64
}

func tabulate(shape []int, element func(point []int) int64) naive {
	n := naive{shape: shape}
	for i := range size(shape) {
		point := make([]int, len(shape))
		for axis, length := range slices.Backward(shape) {
			point[axis], i = i%length, i/length
		}
		n.data = append(n.data, element(point))
	}
	return n
}

// at broadcasts.
func (n naive) at(point []int) int64 {
	index := 0
	for axis, place := range point[len(point)-len(n.shape):] {
		index = index*n.shape[axis] + min(place, n.shape[axis]-1)
	}
	return n.data[index]
}

func (n naive) view(v view) naive {
	shape := slices.Clone(n.shape)
	switch v.method {
	case "Reshape":
		return naive{v.args, n.data}
	case "BroadcastTo":
		return tabulate(v.args, n.at)
	case "Transpose":
		for i, axis := range v.args {
			shape[i] = n.shape[axis]
		}
		return tabulate(shape, func(point []int) int64 {
			source := make([]int, len(point))
			for i, axis := range v.args {
				source[axis] = point[i]
			}
			return n.at(source)
		})
	}
	axis, first, stop, step := v.args[0], 0, shape[v.args[0]], 1
	if v.method == "Slice" {
		first, stop = v.args[1], v.args[2]
	} else if step = v.args[1]; step < 0 {
		first = stop - 1
	}
	var places []int
	for place := first; place >= 0 && place < stop; place += step {
		places = append(places, place)
	}
	shape[axis] = len(places)
	return tabulate(shape, func(point []int) int64 {
		point[axis] = places[point[axis]]
		return n.at(point)
	})
}

// reduce applies f to the elements along an axis, which it keeps with the length 1.
func (n naive) reduce(axis int, f func([]int64) int64) naive {
	shape := slices.Clone(n.shape)
	shape[axis] = 1
	return tabulate(shape, func(point []int) int64 {
		var row []int64
		for point[axis] = 0; point[axis] < n.shape[axis]; point[axis]++ {
			row = append(row, n.at(point))
		}
		return f(row)
	})
}

func total(row []int64) (sum int64) {
	for _, x := range row {
		sum += x
	}
	return sum
}

func TestViewsAndAxesMatchANaiveArray(t *testing.T) {
	dev := open(t)
	for seed := range uint64(*graphs) {
		r := rand.New(rand.NewPCG(seed, 7))
		fresh := func(shape []int) (array.Array[int64], naive) {
			n := tabulate(shape, func([]int) int64 { return r.Int64N(1000) })
			return array.From(dev, n.data).Reshape(shape...), n
		}
		a, want := fresh(randomShape(r))
		var steps []string
		for range 10 {
			old, rank := want, len(want.shape)
			combine := func(b array.Array[int64], other naive) {
				a, want = a.Mul(a.Const(3)).Sub(b), tabulate(old.shape, func(p []int) int64 { return 3*old.at(p) - other.at(p) })
			}
			choice, axis := r.IntN(12), r.IntN(rank)
			steps = append(steps, fmt.Sprint(choice, axis, old.shape))
			switch choice {
			case 0:
				combine(fresh(old.shape[axis:]))
			case 1:
				combine(a.Stride(axis, -1), old.view(view{"Stride", []int{axis, -1}}))
			case 2:
				combine(array.Sum(a, axis-rank).ExpandDims(axis-rank), old.reduce(axis, total))
			case 3:
				combine(array.Sum(a), naive{nil, []int64{total(old.data)}})
			case 4:
				a = array.ArgMax(a, axis).ExpandDims(axis).Add(array.Min(a, axis).ExpandDims(axis))
				want = old.reduce(axis, func(row []int64) int64 { return int64(slices.Index(row, slices.Max(row))) + slices.Min(row) })
			case 5:
				if axis > 0 {
					combine(array.Sum(a, axis, 0).ExpandDims(0).ExpandDims(axis), old.reduce(axis, total).reduce(0, total))
				}
			default:
				v := randomView(r, old.shape)
				a, want, steps = applyView(v, a), old.view(v), append(steps, fmt.Sprint(v))
			}
		}
		if err := difference(read(t, a), want.data); err != nil || !slices.Equal(a.Shape(), want.shape) {
			t.Fatalf("seed %d: the shape is %v, want %v; %v\n%q", seed, a.Shape(), want.shape, err, steps)
		}
	}
}

func TestViewsCountFromTheEnd(t *testing.T) {
	a := array.From(open(t), []int32{0, 1, 2, 3, 4, 5}, 2, 3)
	expect(t, a.Slice(-1, -2, -1), 1, 4)
	expect(t, a.Slice(0, 1, 2), 3, 4, 5)
	expect(t, a.Transpose().Reshape(-1), 0, 3, 1, 4, 2, 5)
	expect(t, a.Transpose(-1, -2).Stride(-2, -2), 2, 5, 0, 3)
	expect(t, array.ArgMax(a.Transpose().Neg().Stride(1, -1)), 1)
}

func TestEmptyArrays(t *testing.T) {
	dev := open(t)
	none := array.From(dev, []float32{}, 2, 0)
	expect(t, array.Softmax(array.Exp(none)).Transpose().Reshape(-1, 5))
	expect(t, array.Sum(none), 0)
	expect(t, array.Max(none, 0))
	expect(t, array.Prod(none, 1).Add(array.From(dev, []float32{1, 2})), 2, 3)
	expect(t, array.All(none.Lt(none), -1), true, true)
	expect(t, array.Dot(none, array.From(dev, []float32{1, 2}, 2, 1)), 0, 0)
	expect(t, array.Sum(array.From(dev, []int32{1, 2}).Slice(0, 2, 2)), 0)
}
