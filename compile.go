package halfulp

import (
	"fmt"
	"unsafe"

	"github.com/halfulp/halfulp/internal/device"
	"github.com/halfulp/halfulp/internal/expr"
)

// Kernel is a compiled expression. It is safe for concurrent use, and its code is
// released when it is collected.
type Kernel[T Float] struct {
	routine *routine
	serial  bool
}

// Compile fuses an expression in the named variables into one pass over memory.
// Every operation rounds to its own type, so fusing changes no result: a*b + c is not
// contracted. The variables and the result have type T; the options hold for every run.
//
// The expression is written as in Go, with arithmetic, comparisons, && || and !, each
// function by its OpenCL C name, where(c, a, b), the casts f16, bf16, f32, f64, i32 and
// i64, and pi, inf and nan. An error in it is reported with its column.
func Compile[T Float](expression string, variables []string, options ...Option) (*Kernel[T], error) {
	t := typeOf[T]()
	tier, serial := combine(options)
	typed := make([]expr.Variable, len(variables))
	for i, name := range variables {
		typed[i] = expr.Variable{Name: name, Type: t}
	}
	p, err := expr.Compile(expression, typed, t, tier)
	if err != nil {
		return nil, fmt.Errorf("halfulp: %w", err)
	}
	if result := p.TypeOf(p.Results[0]); result != t {
		return nil, fmt.Errorf("halfulp: the expression gives %v, but the kernel's type is %v: put %v( ) around it", result, t, t)
	}
	r, err := newRoutine("Kernel.Run", append([]string{"dst"}, variables...), p)
	if err != nil {
		return nil, err
	}
	return &Kernel[T]{r, serial}, nil
}

// Run sets dst to the expression's value. It takes one slice for each variable, in order.
func (k *Kernel[T]) Run(dst []T, args ...[]T) {
	if want := len(k.routine.program.Params); len(args) != want {
		panic(fmt.Sprintf("halfulp: Kernel.Run: %d arguments for the %d variables %q", len(args), want, k.routine.operands[1:]))
	}
	// Clearing room for the longest list of arguments would be most of a short call's cost.
	if len(args) < maxOperands {
		k.run(make([]operand, maxOperands), make([]unsafe.Pointer, maxOperands), dst, args)
	} else {
		k.run(make([]operand, 1+device.MaxParams), make([]unsafe.Pointer, 1+device.MaxParams), dst, args)
	}
}

func (k *Kernel[T]) run(operands []operand, addresses []unsafe.Pointer, dst []T, args [][]T) {
	operands[0] = operandOf(dst)
	for i, arg := range args {
		operands[1+i] = operandOf(arg)
	}
	k.routine.call(operands[:1+len(args)], addresses, k.serial)
}
