package judge

import (
	"testing"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/oracle"
)

func lookup(t testing.TB, name string) *oracle.Function {
	t.Helper()
	f, err := oracle.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func elementwise(f *oracle.Function, one func(in oracle.Input, result int) uint64) Impl {
	return func(results, args []dtype.Slice) error {
		for result := range f.Results {
			for i := range args[0].Len {
				results[result].SetBits(i, one(inputAt(args, i), result))
			}
		}
		return nil
	}
}

// altered is the correctly rounded function, passed through change.
func altered(f *oracle.Function, t dtype.Type, change func(in oracle.Input, want oracle.Answer) uint64) Impl {
	return elementwise(f, func(in oracle.Input, result int) uint64 { return change(in, f.Eval(t, result, f.Decode(t, in))) })
}

func run(t testing.TB, job Job) []Report {
	t.Helper()
	reports, err := Run(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	return reports
}

func runChunks(t testing.TB, plan *Plan, from, to int) []Report {
	t.Helper()
	var chunks []int
	for i := from; i < to; i++ {
		chunks = append(chunks, i)
	}
	reports, err := plan.Run(t.Context(), chunks)
	if err != nil {
		t.Fatal(err)
	}
	return reports
}
