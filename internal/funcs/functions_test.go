package funcs_test

import (
	"bufio"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/halfulp/halfulp/internal/audit"
	"github.com/halfulp/halfulp/internal/device"
	"github.com/halfulp/halfulp/internal/device/cpu"
	"github.com/halfulp/halfulp/internal/device/cuda"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/funcs"
	"github.com/halfulp/halfulp/internal/ir/irtest"
	"github.com/halfulp/halfulp/internal/judge"
	"github.com/halfulp/halfulp/internal/number"
	"github.com/halfulp/halfulp/internal/oracle"
	"github.com/halfulp/halfulp/internal/testenv"
)

// The tests here cover every row of the table: a new function needs none of its own.
// Run those of one function with -run '/^NAME$'.

type path struct {
	name   string
	device device.Device
	err    error
}

var allPaths = sync.OnceValue(func() []path {
	var paths []path
	for _, isa := range []string{"avx512", "avx2", "neon", cpu.Portable} {
		d, err := cpu.Open(isa)
		paths = append(paths, path{isa, d, err})
	}
	gpu, err := cuda.Open(0)
	return append(paths, path{"cuda", gpu, err})
})

func presentPaths() []path {
	return slices.DeleteFunc(slices.Clone(allPaths()), func(p path) bool { return p.err != nil })
}

// TestPaths shows which code paths the other tests could not run.
func TestPaths(t *testing.T) {
	for _, p := range allPaths() {
		t.Run(p.name, func(t *testing.T) {
			if p.err != nil {
				testenv.Missing(t, p.name, p.err)
			}
			t.Log(p.device.Description())
		})
	}
}

func eachFunction(t *testing.T, test func(t *testing.T, f *funcs.Func, typ dtype.Type)) {
	for _, f := range funcs.All() {
		t.Run(f.Name, func(t *testing.T) {
			t.Parallel()
			for _, typ := range dtype.Floats {
				t.Run(typ.String(), func(t *testing.T) { test(t, f, typ) })
			}
		})
	}
}

// hold judges every tier on every path, and demands the same Default and High bits of all.
func hold(t *testing.T, f *funcs.Func, typ dtype.Type, inputs judge.Inputs) {
	t.Helper()
	paths := presentPaths()
	job := audit.Job{Func: f, Type: typ, Inputs: inputs, Digest: true}
	for _, p := range paths {
		job.Subjects = append(job.Subjects, audit.EveryTier(p.device)...)
	}
	reports, err := job.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for i, r := range reports {
		name, tier := paths[i/len(funcs.Tiers)].name, job.Subjects[i].Tier
		if r.Inputs == 0 {
			t.Errorf("%s, %v: no input was tried", name, tier)
		}
		for _, c := range r.Examples {
			t.Errorf("%s, %v: %s: %g ULP, %v", name, tier, job.Describe(c), c.Error, c.Fault)
		}
		if tier != funcs.Fast && r.Digest != reports[i%len(funcs.Tiers)].Digest {
			t.Errorf("%v: %s and %s give different bits", tier, name, paths[0].name)
		}
	}
}

func exactFunction(t *testing.T, f *funcs.Func) *oracle.Function {
	t.Helper()
	exact, err := oracle.Lookup(f.Name)
	if err != nil {
		t.Fatal(err)
	}
	return exact
}

// TestBounds is exhaustive for one 16-bit argument, and samples the rest.
func TestBounds(t *testing.T) {
	eachFunction(t, func(t *testing.T, f *funcs.Func, typ dtype.Type) {
		if typ.IsHalf() && len(f.Args) == 1 {
			hold(t, f, typ, judge.Exhaustive{})
		} else {
			hold(t, f, typ, judge.Sampled{N: 1 << 16, Seed: 1})
		}
	})
}

func TestSpecialValues(t *testing.T) {
	eachFunction(t, func(t *testing.T, f *funcs.Func, typ dtype.Type) {
		product := judge.List{{}}
		for i, arg := range f.Args {
			var longer judge.List
			for _, in := range product {
				for _, in[i] = range oracle.Specials(arg.Kind.In(typ)) {
					longer = append(longer, in)
				}
			}
			product = longer
		}
		hold(t, f, typ, product)
	})
}

// TestNoLaneDisturbsAnother plants awkward values among ordinary ones, some groups of
// vectors having none, and compares each element with what it gives alone.
func TestNoLaneDisturbsAnother(t *testing.T) {
	const n = 700
	eachFunction(t, func(t *testing.T, f *funcs.Func, typ dtype.Type) {
		r := rand.New(rand.NewPCG(1, 2))
		args := make([]dtype.Slice, len(f.Args))
		for i, arg := range f.Args {
			args[i] = dtype.Make(arg.Kind.In(typ), n)
			for j := range n {
				args[i].SetBits(j, number.FromFloat64(args[i].Type, 0.1+r.Float64()*float64(1+j/350*3)))
				if j%350 > 200 && r.IntN(4) == 0 {
					args[i].SetBits(j, irtest.Element(r, args[i].Type))
				}
			}
		}
		for _, p := range presentPaths() {
			for _, tier := range funcs.Tiers {
				compareWithAlone(t, p, f, typ, tier, args)
			}
		}
	})
}

func compareWithAlone(t *testing.T, p path, f *funcs.Func, typ dtype.Type, tier funcs.Tier, args []dtype.Slice) {
	program := f.Program(typ, tier)
	k, err := p.device.Compile(program)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = k.Close() }()
	together, alone := irtest.Outputs(program, args[0].Len, dtype.Make), irtest.Outputs(program, 1, dtype.Make)
	if err := k.Run(together, args); err != nil {
		t.Fatal(err)
	}
	one := make([]dtype.Slice, len(args))
	for i := 0; i < args[0].Len; i += 3 {
		for j, arg := range args {
			one[j] = arg.Sub(i, i+1)
		}
		if err := k.Run(alone, one); err != nil {
			t.Fatal(err)
		}
		for j, r := range together {
			if !r.Type.Same(r.Bits(i), alone[j].Bits(0)) {
				t.Fatalf("%s, %v: element %d is %#x among others, and %#x alone", p.name, tier, i, r.Bits(i), alone[j].Bits(0))
			}
		}
	}
}

func TestNarrowTiersUseNo64BitOperation(t *testing.T) {
	eachFunction(t, func(t *testing.T, f *funcs.Func, typ dtype.Type) {
		for _, tier := range funcs.Tiers {
			p := f.Program(typ, tier)
			if err := p.Verify(); err != nil {
				t.Fatal(err)
			}
			if typ != dtype.F64 && tier != funcs.High && (p.Uses(dtype.F64) || p.Uses(dtype.I64)) {
				t.Errorf("%v uses a 64-bit type", tier)
			}
		}
	})
}

func TestReportedCases(t *testing.T) { testCases(t, "testdata/reported.tsv") }

func TestHardCases(t *testing.T) {
	file := os.Getenv("HALFULP_HARD_CASES")
	if file == "" {
		t.Skip("HALFULP_HARD_CASES names no file")
	}
	testCases(t, file)
}

// testCases reads lines of function, type, arguments and correctly rounded result. It holds
// the oracle to that result, and each tier to the oracle.
func testCases(t *testing.T, name string) {
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	cases := map[[2]string][][]string{}
	for lines := bufio.NewScanner(strings.NewReader(string(data))); lines.Scan(); {
		if fields := strings.Split(lines.Text(), "\t"); !strings.HasPrefix(lines.Text(), "#") {
			key := [2]string(fields)
			cases[key] = append(cases[key], append(strings.Fields(fields[2]), fields[3]))
		}
	}
	for key, rows := range cases {
		t.Run(key[0]+"/"+key[1], func(t *testing.T) {
			f, ok := funcs.Lookup(key[0])
			typ, err := dtype.Parse(key[1])
			if !ok || err != nil {
				t.Fatalf("unknown function or type (%v)", err)
			}
			exact := exactFunction(t, f)
			var inputs judge.List
			for _, row := range rows {
				var in oracle.Input
				for i, arg := range f.Args {
					in[i] = mustParse(t, arg.Kind.In(typ), row[i])
				}
				if got := exact.Eval(typ, 0, exact.Decode(typ, in)); !typ.Same(got.Bits, mustParse(t, typ, row[len(f.Args)])) {
					t.Errorf("%v: the oracle gives %s", row, number.FormatHex(typ, got.Bits))
				}
				inputs = append(inputs, in)
			}
			hold(t, f, typ, inputs)
		})
	}
}

func mustParse(t *testing.T, typ dtype.Type, text string) uint64 {
	t.Helper()
	bits, err := number.Parse(typ, text)
	if err != nil {
		t.Fatal(err)
	}
	return bits
}
