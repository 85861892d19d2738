// Package version says which halfulp is running.
package version

import "runtime/debug"

const module = "github.com/halfulp/halfulp"

// String is the module's version as the go command recorded it, or "devel" if it did not.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Replace == nil && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "devel"
}
