//go:build !linux && !darwin

package cpu

import (
	"testing"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/ir/irtest"
)

// guarded has no guard pages to offer on this system.
func guarded(*testing.T, bool) irtest.Allocator { return dtype.Make }
