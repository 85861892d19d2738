package opencl

import (
	"testing"

	"github.com/halfulp/halfulp/internal/launch/launchtest"
)

func TestGridsAgree(t *testing.T) {
	onEachDevice(t, func(t *testing.T, d *Device) { launchtest.Agree(t, d, launchtest.Samples, launchtest.Few) })
}
