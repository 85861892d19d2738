package array

import (
	"errors"

	"github.com/halfulp/halfulp"
	"github.com/halfulp/halfulp/half"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/funcs"
	"github.com/halfulp/halfulp/internal/option"
)

// Float is the set of floating-point element types.
type Float = halfulp.Float

// Number is the set of element types that have arithmetic.
type Number interface{ Float | int32 | int64 }

// Element is the set of all element types.
type Element interface{ Number | bool }

func typeOf[T Element]() dtype.Type {
	switch any((*T)(nil)).(type) {
	case *bool:
		return dtype.Bool
	case *int32:
		return dtype.I32
	case *int64:
		return dtype.I64
	case *half.Float16:
		return dtype.F16
	case *half.BFloat16:
		return dtype.BF16
	case *float32:
		return dtype.F32
	}
	return dtype.F64
}

// Option chooses the tier of one operation. Of several, the last counts.
// [halfulp.Serial] is an error here, since an operation does not run by itself.
type Option = halfulp.Option

// The tiers are those of the root package: [halfulp.Fast], [halfulp.Default] and [halfulp.High].
var (
	Fast    = halfulp.Fast
	Default = halfulp.Default
	High    = halfulp.High
)

func tierOf(options []Option) (funcs.Tier, error) {
	tier, serial := funcs.Default, false
	for _, o := range options {
		tier, serial = option.Option(o).Apply(tier, serial)
	}
	if serial {
		return tier, errors.New("the option Serial is for slices, not for arrays")
	}
	return tier, nil
}
