package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/halfulp/halfulp/internal/device/drivers"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/expr"
	"github.com/halfulp/halfulp/internal/funcs"
	"github.com/halfulp/halfulp/internal/rows"
	"github.com/halfulp/halfulp/internal/values"
)

func init() { commands = append(commands, evalCommand) }

// standardStream is the file name of standard input and output.
const standardStream = "-"

// evaluation is the command line of eval.
type evaluation struct {
	expression string
	bindings   []binding

	typeName, tierName, deviceName, output string
	hex                                    bool
}

func evalCommand() *cobra.Command {
	var e evaluation
	cmd := &cobra.Command{
		Use:   "eval EXPR [NAME=VALUES]...",
		Short: "Compute an expression on lists or files of values",
		Long: `Compute an expression, and print one value per line, or one row per line.

EXPR has + - * /, comparisons, && || !, functions such as exp(x) and pow(x, y),
where(c, a, b), the casts f16() bf16() f32() f64() i32() i64(), and pi, inf, nan.
Reductions, such as sum(x), and row functions, such as softmax(x), act on the last axis.

VALUES is a list such as 1.5,-0x1p-3,inf (matrix rows parted by ;), or @FILE for
a text, CSV or .npy file, or @- for standard input. A single value is broadcast.`,
		Example: `  halfulp eval 'pow(x, y)' --type f16 --hex x=0.5 y=0.5
  halfulp eval '-x*x + 1/3' x=1,2,3
  halfulp eval 'where(x > 0, log(x), 0)' 'x=1,2;-3,4' --tier high
  halfulp eval 'normalize(v)' 'v=3,4;5,12'
  halfulp eval 'exp(x)' x=@in.npy --device cuda:0 -o out.npy
  seq 5 | halfulp eval 'sqrt(x)' x=@- --type f64`,
		DisableFlagParsing: true, // an expression may start with a minus sign
		RunE: aroundExpression(func(cmd *cobra.Command, words []string) (err error) {
			if e.expression, e.bindings, err = splitBindings(words); err != nil {
				return err
			}
			return e.run(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&e.typeName, "type", "f32", "the `TYPE` of the variables: f16, bf16, f32, f64, i32 or i64")
	flags.StringVar(&e.tierName, "tier", "default", "the `TIER` of accuracy: fast, default or high")
	flags.StringVar(&e.deviceName, "device", "cpu", "the `DEVICE` to run on: "+drivers.Forms())
	flags.BoolVar(&e.hex, "hex", false, "print hexadecimal floats")
	flags.StringVarP(&e.output, "output", "o", standardStream, "write to `FILE`: .npy, .csv, .tsv, or else text; - is standard output")
	return cmd
}

func (e *evaluation) run(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
	// The rows' length is not known until the values are read, but most faults show without it.
	program, err := e.compile(expr.Rows{Class: expr.AnyFunction, Provisional: true})
	if err != nil {
		return err
	}
	if e.output == "" {
		return errors.New("-o needs a file name, or - for standard output")
	}
	if err := values.CheckOutput(e.output, program.Type()); err != nil {
		return err
	}
	result, err := untilCancelled(ctx, func() (values.Array, error) { return e.compute(program, stdin) })
	if err != nil {
		return err
	}

	notation := values.Decimal
	if e.hex {
		notation = values.Hex
	}
	if e.output == standardStream {
		return values.WriteText(cancellableWriter{ctx, stdout}, result, notation)
	}
	return values.WriteFile(e.output, result, notation)
}

func (e *evaluation) compile(r expr.Rows) (expr.Program, error) {
	t, err := dtype.Parse(e.typeName)
	if err != nil {
		return expr.Program{}, err
	}
	tier, err := funcs.ParseTier(e.tierName)
	if err != nil {
		return expr.Program{}, err
	}
	variables := make([]expr.Variable, len(e.bindings))
	for i, b := range e.bindings {
		variables[i] = expr.Variable{Name: b.name, Type: t}
	}
	return expr.CompileRows(e.expression, variables, t, tier, r)
}

// compute opens the device before it reads, so that a missing one costs no wait.
func (e *evaluation) compute(program expr.Program, stdin io.Reader) (result values.Array, err error) {
	dev, err := drivers.Open(e.deviceName)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, dev.Close()) }()

	inputs := make([]input, len(e.bindings))
	for i, b := range e.bindings {
		inputs[i].name = b.name
		if inputs[i].Array, err = values.Read(b.values, program.Lanes.Params[i].Type, stdin); err != nil {
			return result, fmt.Errorf("%s: %w", b.name, err)
		}
	}
	call, err := broadcast(inputs)
	if err != nil {
		return result, err
	}
	if !program.UsesRows {
		return computeElements(dev, program, call)
	}

	_, _, columns := call.rows()
	r := expr.Rows{Class: rows.ClassOf(columns)}
	for i, in := range inputs {
		if columns != 1 && (len(in.Shape) == 0 || in.Shape[len(in.Shape)-1] == 1) {
			r.PerRow |= 1 << i
		}
	}
	if program, err = e.compile(r); err != nil {
		return result, fmt.Errorf("with rows of %d: %w", columns, err)
	}
	return computeRows(dev, program, call)
}
