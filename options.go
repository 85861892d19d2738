package halfulp

import (
	"github.com/halfulp/halfulp/internal/funcs"
	"github.com/halfulp/halfulp/internal/option"
)

// Option changes how a call is carried out. Of several tiers, the last counts.
// The zero Option changes nothing.
type Option option.Option

var (
	// Fast is within 4 ULP, or 1 ULP in the 16-bit types. Its bits may differ between devices.
	Fast = Option(option.Tier(funcs.Fast))

	// Default is under 1 ULP, or within 0.51 ULP in the 16-bit types, with the same bits
	// on every device.
	Default = Option(option.Tier(funcs.Default))

	// High is correctly rounded, or in float64 within 0.51 ULP, with the same bits on
	// every device. Each function's comment notes where it promises more or less.
	High = Option(option.Tier(funcs.High))

	// Serial keeps a call on the calling goroutine, however long its slices.
	Serial = Option(option.Serial())
)

func combine(options []Option) (tier funcs.Tier, serial bool) {
	tier = funcs.Default
	for _, o := range options {
		tier, serial = option.Option(o).Apply(tier, serial)
	}
	return tier, serial
}
