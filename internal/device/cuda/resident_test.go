package cuda

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/halfulp/halfulp/internal/backend/ptx"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir/irtest"
	"github.com/halfulp/halfulp/internal/testenv"
)

// fenced is a slice in the middle of an allocation that is otherwise full of sentinels.
type fenced struct {
	Slice
	whole  Slice
	device *Device
	offset int
}

const (
	fenceLen = 4096
	sentinel = 0xa5
)

func fence(t *testing.T, d *Device, content dtype.Slice, offset int) fenced {
	lo := fenceLen + offset
	host := dtype.Make(content.Type, lo+content.Len+fenceLen)
	copy(host.Bytes(), bytes.Repeat([]byte{sentinel}, len(host.Bytes())))
	copy(host.Sub(lo, host.Len).Bytes(), content.Bytes())
	whole := upload(t, d, host)
	return fenced{whole.Sub(lo, lo+content.Len), whole, d, lo}
}

// read fetches the content into dst, and checks the sentinels.
func (f fenced) read(t *testing.T, dst dtype.Slice) {
	host := download(t, f.device, f.whole)
	copy(dst.Bytes(), host.Sub(f.offset, host.Len).Bytes())
	for _, side := range []dtype.Slice{host.Sub(0, f.offset), host.Sub(f.offset+f.Len(), host.Len)} {
		if bytes.Count(side.Bytes(), []byte{sentinel}) != len(side.Bytes()) {
			t.Errorf("a launch on %d elements at offset %d wrote outside them", f.Len(), f.offset-fenceLen)
		}
	}
}

// resident runs k through Launch. Its operands start offsets elements past an aligned
// address: results at the first offset given, and arguments at the last.
func resident(t *testing.T, d *Device, k *Kernel, offsets ...int) func(results, args []dtype.Slice) error {
	return func(results, args []dtype.Slice) error {
		var (
			fences  []fenced
			outputs []Slice
			inputs  []Arg
		)
		for _, r := range results {
			f := fence(t, d, r, offsets[0])
			fences, outputs = append(fences, f), append(outputs, f.Slice)
		}
		for i, arg := range args {
			if k.Entry().Program.Params[i].Uniform {
				inputs = append(inputs, Scalar{Type: arg.Type, Bits: arg.Bits(0)})
			} else {
				inputs = append(inputs, fence(t, d, arg, offsets[len(offsets)-1]).Slice)
			}
		}
		err := k.Launch(outputs, inputs...)
		for i, f := range fences {
			f.read(t, results[i])
		}
		return err
	}
}

func TestLengthsOffsetsAndAliasing(t *testing.T) {
	d := open(t)
	for typ := dtype.Bool; typ <= dtype.F64; typ++ {
		for _, vectors := range []int{1, 2} {
			t.Run(fmt.Sprint(typ, "x", vectors), func(t *testing.T) {
				p := step(typ)
				k := load(t, d, p, ptx.Options{Vectors: vectors})
				blockLen := k.Entry().BlockLen
				for _, n := range []int{0, 1, 3, 17, blockLen - 1, blockLen, blockLen + 1, 5*blockLen + 131} {
					for _, offsets := range [][]int{{0, 0}, {1, 0}, {0, 1}, {3, 3}, {2, 4}, {8, 16}} {
						irtest.Agree(t, p, resident(t, d, k, offsets...), n, 4, dtype.Make)
						irtest.Agree(t, p, func(results, args []dtype.Slice) error {
							f := fence(t, d, args[0], offsets[0])
							defer f.read(t, results[0])
							return k.Launch([]Slice{f.Slice}, f.Slice)
						}, n, 5, dtype.Make)
					}
				}
			})
		}
	}
}

func TestLaunchWithUniformsAndSeveralResults(t *testing.T) {
	d := open(t)
	for seed := range uint64(6) {
		p := irtest.Random(seed, 30)
		irtest.Agree(t, p, resident(t, d, load(t, d, p, ptx.Options{}), int(seed/3)), 3001, seed, dtype.Make)
	}
}

func TestMoreThanFourBillionElements(t *testing.T) {
	// An index that wrapped at 2^32 would land elsewhere in a pattern of odd length.
	const period = 1<<22 + 1
	d := open(t)
	n := period // a constant would not build where int has 32 bits
	n *= 1025
	if free, _, err := d.Memory(); err != nil || free < 3*uint64(n) {
		testenv.Missing(t, "cuda", errors.Join(fmt.Errorf("%d bytes are free, too few", free), err))
	}
	p := step(dtype.F16)
	k := load(t, d, p, ptx.Options{})
	pattern := irtest.Inputs(p, period, 6, dtype.Make)
	for i := range period {
		if dtype.F16.IsNaN(pattern[0].Bits(i)) {
			pattern[0].SetBits(i, 0) // so that results can be compared as bytes
		}
	}
	want, got := irtest.Reference(p, period, pattern)[0], dtype.Make(dtype.F16, period)
	memory := alloc(t, d, dtype.F16, n+1)
	for offset := range 2 {
		x := memory.Sub(offset, offset+n)
		must(t, d.Upload(x.Sub(0, period), pattern[0]))
		for lo := period; lo < n; lo += period {
			must(t, d.Copy(x.Sub(lo, lo+period), x.Sub(0, period)))
		}
		must(t, k.Launch([]Slice{x}, x))
		for lo := 0; lo < n; lo += period {
			must(t, d.Download(got, x.Sub(lo, lo+period)))
			if !bytes.Equal(got.Bytes(), want.Bytes()) {
				t.Fatalf("offset %d: wrong results in the %d elements from %d", offset, period, lo)
			}
		}
	}
}
