//go:build !((linux || windows) && !android && (amd64 || arm64))

package cuda

import (
	"fmt"
	"runtime"
)

func openLibrary() (find func(symbol string) (uintptr, error), err error) {
	return nil, fmt.Errorf("CUDA needs Linux or Windows on amd64 or arm64, not %s/%s", runtime.GOOS, runtime.GOARCH)
}

func invoke(uintptr, ...uintptr) (status uint32) { panic("cuda: no driver can have been loaded") }
