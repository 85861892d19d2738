package accuracy

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/funcs"
)

func committed(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile("../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func committedTable(t *testing.T) Table {
	t.Helper()
	table, err := Read(strings.NewReader(committed(t, TablePath)))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestNoChangedFunctionIsMarkedAsSwept(t *testing.T) {
	table := committedTable(t)
	current := table.Current()
	for _, row := range current {
		if !slices.Contains(table, row) {
			t.Errorf("%s in %s (%s) is not the program that was swept", row.Function, row.Type, row.Tiers)
		}
	}
	if current.String() != committed(t, TablePath) {
		t.Errorf("%s is stale: run go run ./internal/cmd/sweep", TablePath)
	}
	if current.Manual() != committed(t, ManualPath) {
		t.Errorf("%s is stale: run go run ./internal/cmd/sweep -mark", ManualPath)
	}
}

func TestAChangedProgramBecomesPending(t *testing.T) {
	table := committedTable(t)
	changed := slices.IndexFunc(table, func(r Row) bool { return r.Coverage != Pending })
	table[changed].IR = "0123456789abcdef"
	if row := table.Current()[changed]; row.Coverage != Pending || row.WorstULP != "" {
		t.Errorf("the row of a changed program is %v", row)
	}
}

func TestSmallDomainsAreSweptWhole(t *testing.T) {
	for _, row := range committedTable(t) {
		f, ok := funcs.Lookup(row.Function)
		typ, err := dtype.Parse(row.Type)
		if !ok || err != nil {
			t.Fatalf("unknown function or type in %v", row)
		}
		bits := 0
		for _, arg := range f.Args {
			bits += arg.Kind.In(typ).Bits()
		}
		if bits <= 32 && row.Coverage != Pending && (row.Coverage != Exhaustive || row.Inputs != 1<<bits) {
			t.Errorf("2^%d inputs were not all tried: %v", bits, row)
		}
	}
}
