//go:build !android && (amd64 || arm64)

package cuda

import (
	"fmt"

	"github.com/ebitengine/purego"
)

func openLibrary() (find func(symbol string) (uintptr, error), err error) {
	library, err := purego.Dlopen("libcuda.so.1", purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, fmt.Errorf("the NVIDIA driver is missing (%w)", err)
	}
	return func(symbol string) (uintptr, error) { return purego.Dlsym(library, symbol) }, nil
}

//go:uintptrescapes
func invoke(function uintptr, args ...uintptr) (status uint32) {
	result, _, _ := purego.SyscallN(function, args...)
	return uint32(result)
}
