// Package gosource prints programs as the source of a Go package: plain Go for every
// platform, and for amd64 the common path once more in Go's assembly language.
//
// Integers are unsigned in the printed code. It calls package math, and the helpers in
// scalar/operations.go for the operations that Go has no operator for.
package gosource

import (
	"fmt"
	"slices"
	"strings"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir"
)

// Printer gathers what the functions of one package share. Its zero value is ready for use.
type Printer struct {
	tables    []string // the values, numbered by position
	detours   []string // signatures and bodies, likewise
	constants []uint64 // the pool that assembly reads
}

// intern returns the position of item in list, to which it is added if it is new.
func intern[T comparable](list *[]T, item T) int {
	if i := slices.Index(*list, item); i >= 0 {
		return i
	}
	*list = append(*list, item)
	return len(*list) - 1
}

var typeNames = map[dtype.Type]string{
	dtype.Bool: "bool", dtype.I32: "uint32", dtype.I64: "uint64", dtype.F32: "float32", dtype.F64: "float64",
}

// Function returns a Go function that computes p, and after it each detour that no
// earlier function has needed. It panics at what no function of the table needs:
// a 16-bit type, integer division, or the conversion of a float to I64.
func (pr *Printer) Function(name string, p *ir.Program) string {
	known := len(pr.detours)
	f := newFunction(pr, p, p.Schedule(), p.Results)
	for id, n := range p.Nodes {
		if n.Op == ir.OpParam {
			f.terms[ir.ID(id)] = term{text: fmt.Sprint("v", n.Imm)}
		}
	}
	f.variables = len(p.Params)
	text := fmt.Sprintf("\nfunc %s%s {\n%s}\n", name, Signature(p), f.body())
	for i := known; i < len(pr.detours); i++ {
		text += fmt.Sprintf("\n//go:noinline\nfunc rare%d%s", i, pr.detours[i])
	}
	return text
}

// Signature returns the parameters v0, v1, … and the results r0, r1, … of p.
func Signature(p *ir.Program) string {
	var params, results []dtype.Type
	for _, param := range p.Params {
		params = append(params, param.Type)
	}
	for _, id := range p.Results {
		results = append(results, p.TypeOf(id))
	}
	return fields("v", params) + " " + fields("r", results)
}

func fields(prefix string, types []dtype.Type) string {
	list := make([]string, len(types))
	for i, t := range types {
		list[i] = fmt.Sprint(prefix, i)
		if i+1 == len(types) || types[i+1] != t {
			list[i] += " " + typeNames[t]
		}
	}
	return "(" + strings.Join(list, ", ") + ")"
}

// table names a variable that holds the encodings in t. Encodings, unlike Go's floats, can
// all be written as constants, so no table waits for the package to be initialised.
func (pr *Printer) table(t *ir.Table) string {
	return fmt.Sprint("table", intern(&pr.tables, array(8*t.Type.Size(), t.Bits)))
}

func array(width int, values []uint64) string {
	var text strings.Builder
	fmt.Fprintf(&text, "[...]uint%d{", width)
	for i, v := range values {
		if i%(256/width) == 0 {
			text.WriteByte('\n')
		}
		fmt.Fprintf(&text, "%#x,", v)
	}
	return text.String() + "\n}"
}

// Tables declares the tables that the functions printed so far read.
func (pr *Printer) Tables() string {
	var text strings.Builder
	for i, values := range pr.tables {
		fmt.Fprintf(&text, "\nvar table%d = %s\n", i, values)
	}
	return text.String()
}

// Pool declares the constants that the assembly printed so far reads.
func (pr *Printer) Pool() string {
	// A packed instruction reads 16 bytes, so the last constant needs a neighbour.
	return fmt.Sprintf("\nvar pool = %s\n", array(64, append(slices.Clone(pr.constants), 0)))
}
