package funcs

import "github.com/halfulp/halfulp/internal/ir"

func init() {
	x, weight, eps := RowArg{"x", RowData}, RowArg{"weight", RowParameter}, RowArg{"eps", RowEpsilon}
	defineRows(
		&RowFunc{
			Name: "rms_norm", GoName: "RMSNorm", Args: []RowArg{x, weight, eps}, tiered: true,
			Doc: "sets dst to weight * x / sqrt(mean(x*x) + eps) along each row, with no overflow or underflow on the way. " +
				"A row of zeros gives zeros, even if eps is 0, and one with an infinity or NaN gives all NaN",
			build: func(c rowCall, args []ir.Value) ir.Value { return c.rmsNorm(args[0], args[1], args[2]) },
		},
		&RowFunc{
			Name: "layer_norm", GoName: "LayerNorm", Args: []RowArg{x, weight, {"bias", RowParameter}, eps}, tiered: true,
			Doc: "sets dst to weight * d / sqrt(mean(d*d) + eps) + bias along each row, where d is x - mean(x), " +
				"with no overflow or underflow on the way. " +
				"A constant row gives bias, even if eps is 0, and one with an infinity or NaN gives all NaN",
			build: func(c rowCall, args []ir.Value) ir.Value { return c.layerNorm(args[0], args[1], args[2], args[3]) },
		},
	)
}

func (c rowCall) rmsNorm(x, weight, eps ir.Value) ir.Value {
	y := ir.Mul(x, ir.Div(1, ir.Sqrt(ir.Add(c.mean(ir.Mul(x, x)), eps))))
	if weight.Valid() {
		y = ir.Mul(y, weight)
	}
	return y
}

func (c rowCall) layerNorm(x, weight, bias, eps ir.Value) ir.Value {
	y := c.rmsNorm(ir.Sub(x, c.mean(x)), weight, eps)
	if bias.Valid() {
		y = ir.Add(y, bias)
	}
	return y
}
