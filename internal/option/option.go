// Package option is the inside of the root package's Option, which package array reads too.
package option

import "github.com/halfulp/halfulp/internal/funcs"

// Option is one setting. The zero Option changes nothing.
type Option struct {
	tier    funcs.Tier
	hasTier bool
	serial  bool
}

// Tier returns the option that chooses a tier.
func Tier(tier funcs.Tier) Option { return Option{tier: tier, hasTier: true} }

// Serial returns the option that keeps a call on its goroutine.
func Serial() Option { return Option{serial: true} }

// Apply returns the settings as o leaves them.
func (o Option) Apply(tier funcs.Tier, serial bool) (funcs.Tier, bool) {
	if o.hasTier {
		tier = o.tier
	}
	return tier, serial || o.serial
}
