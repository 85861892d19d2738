package expr

import (
	"go/token"
	"slices"
)

// FreeNames lists the variables of an expression in order of appearance.
// It judges nothing: Compile finds the faults.
func FreeNames(text string) []string {
	var names []string
	lexemes := scan(text)
	for i, l := range lexemes {
		if l.kind == token.IDENT && lexemes[i+1].kind != token.LPAREN && !IsConstant(l.text) && !slices.Contains(names, l.text) {
			names = append(names, l.text)
		}
	}
	return names
}
