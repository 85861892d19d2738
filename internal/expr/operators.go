package expr

import (
	"go/ast"
	"go/token"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/funcs"
	"github.com/halfulp/halfulp/internal/ir"
)

type binaryOp = func(x, y ir.Value) ir.Value

// arithmetic sends floats through the table of functions, which rounds 16-bit types at each step.
var arithmetic = map[token.Token]*struct {
	float   string
	integer binaryOp
}{
	token.ADD: {"add", ir.Add[ir.Value, ir.Value]},
	token.SUB: {"sub", ir.Sub[ir.Value, ir.Value]},
	token.MUL: {"mul", ir.Mul[ir.Value, ir.Value]},
	token.QUO: {"div", ir.Div[ir.Value, ir.Value]},
}

var comparisons = map[token.Token]binaryOp{
	token.EQL: ir.Eq[ir.Value, ir.Value], token.NEQ: ir.Ne[ir.Value, ir.Value],
	token.LSS: ir.Lt[ir.Value, ir.Value], token.LEQ: ir.Le[ir.Value, ir.Value],
	token.GTR: ir.Gt[ir.Value, ir.Value], token.GEQ: ir.Ge[ir.Value, ir.Value],
}

var connectives = map[token.Token]binaryOp{
	token.LAND: ir.And[ir.Value, ir.Value],
	token.LOR:  ir.Or[ir.Value, ir.Value],
}

func (c *compiler) unary(e *ast.UnaryExpr) (term, error) {
	x, err := c.term(e.X)
	if err != nil {
		return term{}, err
	}
	op := operation{name: e.Op.String(), pos: e.OpPos, operands: []term{x}}
	switch {
	case e.Op == token.NOT:
		if err := c.needConditions(op); err != nil {
			return term{}, err
		}
		return term{value: ir.Not(x.value)}, nil
	case x.literal != "" && e.Op == token.SUB:
		return c.literal(e.OpPos, negated(x.literal)), nil
	}
	op.apply = func(t dtype.Type, args []ir.Value) (ir.Value, error) {
		switch {
		case t == dtype.Bool:
			return ir.Value{}, c.notForBool(op)
		case e.Op == token.ADD:
			return args[0], nil
		}
		return funcs.Cast(ir.Neg(funcs.Widen(args[0])), t), nil
	}
	return c.unify(op)
}

func (c *compiler) binary(e *ast.BinaryExpr) (term, error) {
	operands, err := c.terms(e.X, e.Y)
	if err != nil {
		return term{}, err
	}
	op := operation{name: e.Op.String(), pos: e.OpPos, operands: operands}
	switch {
	case arithmetic[e.Op] != nil:
		return c.calculate(op, e.Op)
	case comparisons[e.Op] != nil:
		if left, ok := e.X.(*ast.BinaryExpr); ok && comparisons[left.Op] != nil {
			return term{}, c.errorf(e.OpPos, "comparisons do not chain: write a %v b && b %v c", left.Op, e.Op)
		}
		return c.compare(op, e.Op)
	}
	if err := c.needConditions(op); err != nil {
		return term{}, err
	}
	return term{value: connectives[e.Op](operands[0].value, operands[1].value)}, nil
}

func (c *compiler) calculate(op operation, kind token.Token) (term, error) {
	op.apply = func(t dtype.Type, args []ir.Value) (ir.Value, error) {
		switch {
		case t.IsInt():
			return arithmetic[kind].integer(args[0], args[1]), nil
		case t.IsFloat():
			f, _ := funcs.Lookup(arithmetic[kind].float)
			return f.Build(t, c.tier, args)[0], nil
		}
		return ir.Value{}, c.notForBool(op)
	}
	result, err := c.unify(op)
	result.divides = result.divides || kind == token.QUO
	return result, err
}

func (c *compiler) compare(op operation, kind token.Token) (term, error) {
	op.ownType = true
	op.apply = func(t dtype.Type, args []ir.Value) (ir.Value, error) {
		switch {
		case t != dtype.Bool:
			return comparisons[kind](funcs.Widen(args[0]), funcs.Widen(args[1])), nil
		case kind == token.NEQ:
			return ir.Xor(args[0], args[1]), nil
		case kind == token.EQL:
			return ir.Not(ir.Xor(args[0], args[1])), nil
		}
		return ir.Value{}, c.notForBool(op)
	}
	return c.unify(op)
}

// needConditions refuses a number where a bool belongs.
func (c *compiler) needConditions(op operation) error {
	for _, o := range op.operands {
		if !o.isTyped() || o.value.Type() != dtype.Bool {
			return c.errorf(op.pos, "%s needs a condition, not a number: write a comparison, such as (x != 0)", op.name)
		}
	}
	return nil
}

func (c *compiler) notForBool(op operation) error {
	return c.errorf(op.pos, "%s is not defined for bool: %s", op.name, castCondition)
}

// choose is ir.Select for every type.
func choose(condition, yes, no ir.Value) ir.Value {
	if yes.Type() == dtype.Bool {
		return ir.Or(ir.And(condition, yes), ir.And(ir.Not(condition), no))
	}
	return funcs.Cast(ir.Select(condition, funcs.Widen(yes), funcs.Widen(no)), yes.Type())
}
