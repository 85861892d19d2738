package cpu

import (
	"testing"

	"github.com/halfulp/halfulp/internal/launch/launchtest"
)

func TestGridsFollowTheDefinition(t *testing.T) {
	for i, isa := range ISAs() {
		t.Run(isa, func(t *testing.T) {
			d, err := Open(isa)
			if err != nil {
				t.Fatal(err)
			}
			cases := launchtest.Few
			if i == 0 && !testing.Short() {
				cases = launchtest.Many()
			}
			launchtest.Agree(t, d, launchtest.Samples, cases)
		})
	}
}
