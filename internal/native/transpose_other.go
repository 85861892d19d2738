//go:build !amd64 || noasm

package native

// Run moves as many of the first records as it can with vectors: in this build, none.
func (Transposition) Run() int { return 0 }
