//go:build !noasm

package scalar

import "golang.org/x/sys/cpu"

// hasFMA lets the assembly run. Without it, each entry jumps to its twin in plain Go.
var hasFMA = cpu.X86.HasAVX2 && cpu.X86.HasFMA
