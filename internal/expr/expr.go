// Package expr compiles the expression language, which docs/expressions.md describes,
// to a lane program.
//
// The text is first checked token by token, to catch what Go's grammar would misread.
// Then go/parser builds the tree, and one walk over it finds types and emits the IR.
package expr

import (
	"fmt"
	"go/token"
	"strings"
	"unicode/utf8"

	"github.com/halfulp/halfulp/internal/device"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/funcs"
	"github.com/halfulp/halfulp/internal/ir"
	"github.com/halfulp/halfulp/internal/number"
)

// The limits on an expression.
const (
	MaxLength  = 16384 // characters
	MaxNesting = 256   // open parentheses
)

// Variable is an input of an expression.
type Variable struct {
	Name string
	Type dtype.Type
}

// Compile returns the program for text. It has one parameter for each variable, in order,
// and one result, of the expression's own type. Literals that meet no other type take
// the kernel's. An error is one line, and gives the column of a fault in the text.
func Compile(text string, variables []Variable, kernel dtype.Type, tier funcs.Tier) (*ir.Program, error) {
	if !isNumeric(kernel) {
		return nil, fmt.Errorf("a kernel's type must be a float or an integer, not %v", kernel)
	}
	c := &compiler{builder: ir.NewBuilder(), variables: map[string]ir.Value{}, kernel: kernel, tier: tier}
	if err := c.declare(variables); err != nil {
		return nil, err
	}
	tree, err := c.parse(text)
	if err != nil {
		return nil, err
	}
	root, err := c.term(tree)
	if err != nil {
		return nil, err
	}
	result, err := root.as(kernel)
	if err != nil {
		return nil, err
	}
	return c.builder.Finish(result), nil
}

// compiler holds what the walk over one expression needs.
type compiler struct {
	source
	builder   *ir.Builder
	variables map[string]ir.Value
	kernel    dtype.Type
	tier      funcs.Tier
}

// declare leaves the names of functions free, so that a new function breaks no program.
func (c *compiler) declare(variables []Variable) error {
	if len(variables) > device.MaxParams {
		return fmt.Errorf("%d variables are too many: the limit is %d", len(variables), device.MaxParams)
	}
	for _, v := range variables {
		name := number.Quote(v.Name)
		switch {
		case token.IsKeyword(v.Name) || IsConstant(v.Name):
			return fmt.Errorf("%s is reserved, and cannot name a variable", name)
		case !token.IsIdentifier(v.Name):
			return fmt.Errorf("%s cannot name a variable: use letters, digits and _, and start with no digit", name)
		case c.variables[v.Name].Valid():
			return fmt.Errorf("variable %s is given twice", name)
		case v.Type != dtype.Bool && !isNumeric(v.Type):
			return fmt.Errorf("variable %s has no type", name)
		}
		c.variables[v.Name] = c.builder.Param(v.Type)
	}
	return nil
}

func isNumeric(t dtype.Type) bool { return t.IsFloat() || t.IsInt() }

// errorAt reports a fault at a byte offset of text.
func errorAt(text string, offset int, format string, args ...any) error {
	before := text[:offset]
	place := fmt.Sprint("column ", utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])+1)
	if strings.Contains(text, "\n") {
		place = fmt.Sprintf("line %d, %s", strings.Count(before, "\n")+1, place)
	}
	return fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...))
}
