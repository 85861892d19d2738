package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/values"
)

// input is a variable and its values.
type input struct {
	name string
	values.Array
}

// kernelCall is inputs in the form that a kernel takes, and the shape of its result.
type kernelCall struct {
	args    []dtype.Slice
	uniform uint64 // has a bit for each argument that is a single element
	shape   []int
	length  int
}

// rows parts the shape into its last axis and the others, which hold count rows.
func (c kernelCall) rows() (outer []int, count, columns int) {
	if len(c.shape) == 0 {
		return nil, 1, 1
	}
	outer, count = c.shape[:len(c.shape)-1], 1
	for _, n := range outer {
		count *= n
	}
	return outer, count, c.shape[len(outer)]
}

// broadcast stretches each input to the shape of the largest, by NumPy's rule.
func broadcast(inputs []input) (kernelCall, error) {
	if len(inputs) == 0 {
		return kernelCall{shape: []int{1}, length: 1}, nil
	}
	largest, rank := inputs[0], 0
	for _, in := range inputs {
		rank = max(rank, len(in.Shape))
		// An empty input wins over any other, since nothing can stretch it.
		if largest.Data.Len != 0 && (in.Data.Len > largest.Data.Len || in.Data.Len == 0) {
			largest = in
		}
	}

	call := kernelCall{shape: withRank(largest.Shape, rank), length: largest.Data.Len}
	for i, in := range inputs {
		shape := withRank(in.Shape, rank)
		for axis, n := range shape {
			if n != 1 && n != call.shape[axis] {
				return kernelCall{}, fmt.Errorf("the shapes do not match: %s has %s, and %s has %s",
					in.name, describeShape(in.Shape), largest.name, describeShape(largest.Shape))
			}
		}
		arg := in.Data
		if arg.Len == 1 {
			call.uniform |= 1 << i
		} else if arg.Len != call.length {
			arg = dtype.Make(arg.Type, call.length)
			stretch(arg.Bytes(), in.Data.Bytes(), call.shape, shape)
		}
		call.args = append(call.args, arg)
	}
	return call, nil
}

// withRank puts axes of length 1 before those of shape.
func withRank(shape []int, rank int) []int {
	padded := make([]int, rank-len(shape), rank)
	for i := range padded {
		padded[i] = 1
	}
	return append(padded, shape...)
}

// stretch fills dst from src, repeating it along the axes on which its length is 1.
func stretch(dst, src []byte, dstShape, srcShape []int) {
	if len(dst) == len(src) || len(dst) == 0 {
		copy(dst, src)
		return
	}
	dstStep, srcStep := len(dst)/dstShape[0], len(src)/srcShape[0]
	for i := range dstShape[0] {
		stretch(dst[i*dstStep:][:dstStep], src[i%srcShape[0]*srcStep:][:srcStep], dstShape[1:], srcShape[1:])
	}
}

func describeShape(shape []int) string {
	lengths := make([]string, len(shape))
	for i, n := range shape {
		lengths[i] = strconv.Itoa(n)
	}
	return strings.Join(lengths, "x") + " values"
}
