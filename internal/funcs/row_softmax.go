package funcs

import "github.com/halfulp/halfulp/internal/ir"

func init() {
	defineRows(
		&RowFunc{
			Name: "softmax", GoName: "Softmax", tiered: true,
			Doc: "sets dst to e**x divided by its sum along each row. " +
				"A row that is all -Inf gives zeros, and one with +Inf or NaN gives all NaN",
			build: ofRow(rowCall.softmax),
		},
		&RowFunc{
			Name: "log_softmax", GoName: "LogSoftmax", tiered: true,
			Doc: "sets dst to the natural logarithm of the softmax of each row of x. " +
				"A row that is all -Inf stays so, and one with +Inf or NaN gives all NaN",
			build: ofRow(rowCall.logSoftmax),
		},
		&RowFunc{
			Name: "logsumexp", GoName: "LogSumExp", Reduces: true, tiered: true,
			Doc: "sets dst to the natural logarithm of the sum of e**x along each row. " +
				"That is -Inf for a row that is empty or all -Inf, NaN for one with a NaN, and otherwise +Inf for one with +Inf",
			build: ofRow(rowCall.logSumExp),
		},
	)
}

func (c rowCall) call(name string, x ir.Value) ir.Value {
	return table[name].Build(x.Type(), Default, []ir.Value{x})[0]
}

func (c rowCall) softmax(x ir.Value) ir.Value {
	e := c.call("exp", ir.Sub(x, highest.value(c, x)))
	return ir.Mul(e, ir.Div(1, c.sum(e)))
}

func (c rowCall) logSoftmax(x ir.Value) ir.Value { return ir.Sub(x, c.logSumExp(x)) }

func (c rowCall) logSumExp(x ir.Value) ir.Value {
	top := highest.value(c, x)
	return ir.Add(top, c.call("log", c.sum(c.call("exp", ir.Sub(x, top)))))
}
