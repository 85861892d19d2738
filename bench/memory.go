package main

import (
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/halfulp/halfulp"
	"github.com/halfulp/halfulp/half"
	"github.com/halfulp/halfulp/internal/dtype"
)

// memoryBytes is the size of the largest slice in each case, and longest is that of growth.
var memoryBytes, longest = 256 << 20, 1 << 28

// memorySpeed times work that memory limits, on one thread, beside the built-in copy.
func memorySpeed(out io.Writer, _ []function) error {
	n := memoryBytes / 4
	x, y, z := slices.Repeat([]float32{1.5}, n), slices.Repeat([]float32{2.5}, n), make([]float32, n)
	f16, bf16 := slices.Repeat([]half.Float16{half.NewFloat16(1.5)}, n), make([]half.BFloat16, n)
	f64, serial := slices.Repeat([]float64{1.5}, n/2), halfulp.Serial
	cases := []struct {
		name  string
		bytes int // read and written, for each of n
		work  func()
	}{
		{"copy", 8, func() { copy(z, x) }},
		{"Convert f32 to f16", 6, func() { halfulp.Convert(f16, x, serial) }},
		{"Convert f16 to f32", 6, func() { halfulp.Convert(z, f16, serial) }},
		{"Convert f32 to bf16", 6, func() { halfulp.Convert(bf16, x, serial) }},
		{"Convert bf16 to f32", 6, func() { halfulp.Convert(z, bf16, serial) }},
		{"Convert f32 to f64", 6, func() { halfulp.Convert(f64, x[:n/2], serial) }},
		{"Convert f64 to f32", 6, func() { halfulp.Convert(z[:n/2], f64, serial) }},
		{"Add", 12, func() { halfulp.Add(z, x, y, serial) }},
		{"Add, in place", 12, func() { halfulp.Add(z, z, y, serial) }},
		{"Mul by one value", 8, func() { halfulp.Mul(z, x, y[:1], serial) }},
	}
	var works []func()
	for _, c := range cases {
		works = append(works, c.work)
	}
	times := leastTimes(4, works...)
	t := table{{"", "GB/s", "share of copy's"}}
	for i, c := range cases {
		speed := float64(c.bytes*n) / times[i]
		t = append(t, []string{c.name, figure(speed, 1), figure(speed/(float64(cases[0].bytes*n)/times[0]), 2)})
	}
	return t.print(out, fmt.Sprintf("Bytes read and written on one thread, with slices of up to %d MiB", memoryBytes>>20))
}

// growth times f32 Exp, on every core, as its slices grow.
func growth(out io.Writer, _ []function) error {
	x, z := benchmarkSet[0].tiled(dtype.F32, longest)[0], dtype.Make(dtype.F32, longest)
	t := table{{"elements", "ns per element", "on one thread", "bytes allocated"}}
	for n := longest / 16; n <= longest; n *= 4 {
		result, args := z.Sub(0, n), []dtype.Slice{x.Sub(0, n)}
		call := publicCall("exp", result, args)
		times := leastTimes(3, call, publicCall("exp", result, args, halfulp.Serial))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		call()
		runtime.ReadMemStats(&after)
		t = append(t, []string{fmt.Sprint(n), figure(times[0]/float64(n), 4), figure(times[1]/float64(n), 4), fmt.Sprint(after.TotalAlloc - before.TotalAlloc)})
	}
	return t.print(out, fmt.Sprintf("f32 Exp on %d threads", runtime.GOMAXPROCS(0)))
}

// scaling times work that arithmetic limits, on every core and on one.
func scaling(out io.Writer, functions []function) error {
	n, cores := longest/32, runtime.GOMAXPROCS(0)
	t := table{{"", "f32 High", "f64 Default", "f64 High"}}
	for _, f := range functions {
		row := []string{f.name}
		for i, tier := range []halfulp.Option{halfulp.High, halfulp.Default, halfulp.High} {
			typ := wideTypes[min(i, 1)]
			result, args := dtype.Make(typ, n), f.tiled(typ, n)
			alone := leastTimes(2, publicCall(f.name, result, args, tier, halfulp.Serial))[0]
			row = append(row, figure(alone/leastTimes(15, publicCall(f.name, result, args, tier))[0]/float64(cores), 2))
		}
		t = append(t, row)
	}
	return t.print(out, fmt.Sprintf("Speed on %d threads over that on one, for each thread, on %d elements", cores, n))
}
