//go:build amd64 || arm64

package cuda

import (
	"fmt"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/windows"
)

func openLibrary() (find func(symbol string) (uintptr, error), err error) {
	// Only the system's folder is searched, so that no stray file can stand in.
	library, err := windows.LoadLibraryEx("nvcuda.dll", 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if err != nil {
		return nil, fmt.Errorf("the NVIDIA driver is missing (nvcuda.dll: %w)", err)
	}
	return func(symbol string) (uintptr, error) { return windows.GetProcAddress(library, symbol) }, nil
}

//go:uintptrescapes
func invoke(function uintptr, args ...uintptr) (status uint32) {
	result, _, _ := purego.SyscallN(function, args...)
	return uint32(result)
}
