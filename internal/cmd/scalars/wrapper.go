package main

import (
	"fmt"
	"strings"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/funcs"
)

var publicTypes = [...]string{funcs.Real: "T", funcs.Integer: "int32", funcs.Truth: "bool"}

// wrapper returns the exported, generic function.
func wrapper(f *funcs.Func) string {
	results := publicTypes[f.Results[0].Kind]
	if len(f.Results) > 1 {
		results = strings.Replace("("+fields(f.Results)+")", "dst", "y", 1)
	}
	return fmt.Sprintf("\n%sfunc %s[T Float](%s) %s {\nif isNarrow[T]() {\n%s}\n%s}\n",
		comment(f), f.GoName, fields(f.Args), results, forward(f, dtype.F32), forward(f, dtype.F64))
}

func fields(operands []funcs.Operand) string {
	names := make([]string, len(operands))
	for i, o := range operands {
		names[i] = o.Name
		if i+1 == len(operands) || operands[i+1].Kind != o.Kind {
			names[i] += " " + publicTypes[o.Kind]
		}
	}
	return strings.Join(names, ", ")
}

// forward returns the statements that leave f to its entry for type t.
func forward(f *funcs.Func, t dtype.Type) string {
	var args []string
	for _, o := range f.Args {
		inner := [...]string{funcs.Real: fmt.Sprint("float", 8*t.Size()), funcs.Integer: "uint32", funcs.Truth: "bool"}[o.Kind]
		args = append(args, inner+"("+o.Name+")")
	}
	call := entry(f, t) + "(" + strings.Join(args, ", ") + ")"
	switch first := f.Results[0].Kind; {
	case len(f.Results) == 2:
		return fmt.Sprintf("a, b := %s\nreturn %s(a), %s(b)\n", call, publicTypes[first], publicTypes[f.Results[1].Kind])
	case first == funcs.Truth:
		return "return " + call + "\n"
	default:
		return fmt.Sprintf("return %s(%s)\n", publicTypes[first], call)
	}
}

// comment rewords the table's doc, which speaks of slices and of tiers.
func comment(f *funcs.Func) string {
	doc := strings.TrimSuffix(f.Doc, ". A Fast result may lie just beyond ±1")
	if len(f.Results) > 1 {
		doc = strings.ReplaceAll(doc, "dst", "y")
	}
	doc = strings.NewReplacer("sets dst to whether", "reports whether", "sets dst to", "returns").Replace(doc)
	const width = 88
	lines := []string{"//"}
	for word := range strings.FieldsSeq(f.GoName + " " + doc + ".") {
		if len(lines[len(lines)-1])+len(word) >= width {
			lines = append(lines, "//")
		}
		lines[len(lines)-1] += " " + word
	}
	return strings.Join(lines, "\n") + "\n"
}
