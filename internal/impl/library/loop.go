//go:build amd64 || arm64

package library

// loopAddress is that of a C function in assembly, which calls a function for each of
// at least one record, in the given floating-point mode:
//
//	void loop(void *function, record *records, size_t count, uint64_t mode)
var loopAddress uintptr

// floatMode returns the thread's MXCSR or FPCR.
func floatMode() uint64

func setFloatMode(mode uint64)
