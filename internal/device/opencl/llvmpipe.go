package opencl

import (
	"fmt"
	"math"

	"github.com/halfulp/halfulp/internal/backend/csource"
)

// llvmpipeTurns is the number of turns, of all loops together, after which Mesa's llvmpipe
// silently leaves every loop of a work-item.
const llvmpipeTurns = 65535

// llvmpipeLimits keep loops short: a row is shared as on a GPU, and each group has work for one turn.
func llvmpipeLimits(threads, localBytes, paramBytes int) csource.Limits {
	limits := csource.DeviceLimits(false, threads, localBytes, paramBytes)
	limits.Groups, limits.PrivateBytes = math.MaxInt32, 0
	return limits
}

func (d *Device) screenLoops(g *csource.Grid) error {
	if d.isLLVMpipe && g.Turns(d.findings.Workarounds) >= llvmpipeTurns {
		return fmt.Errorf("llvmpipe cuts loops short after %d turns, which this kernel may need", llvmpipeTurns)
	}
	return nil
}
