package main

import (
	"slices"
	"testing"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/values"
)

func TestBroadcast(t *testing.T) {
	array := func(data []int32, shape ...int) input {
		return input{"x", values.Array{Data: dtype.Wrap(dtype.I32, data), Shape: shape}}
	}
	scalar, column := array([]int32{5}), array([]int32{1, 2}, 2, 1)

	call, err := broadcast([]input{column, scalar, array(make([]int32, 12), 2, 2, 3)})
	if err != nil {
		t.Fatal(err)
	}
	want := []int32{1, 1, 1, 2, 2, 2, 1, 1, 1, 2, 2, 2}
	if got := dtype.View[int32](call.args[0]); !slices.Equal(got, want) || call.uniform != 0b010 {
		t.Errorf("got %v with mask %b, want %v", got, call.uniform, want)
	}

	call, err = broadcast([]input{scalar, array(nil, 2, 0), column})
	if err != nil || call.length != 0 || !slices.Equal(call.shape, []int{2, 0}) {
		t.Errorf("an empty input gives %+v, %v", call, err)
	}
}
