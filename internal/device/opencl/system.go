package opencl

import (
	"errors"
	"fmt"
	"sync"

	"github.com/halfulp/halfulp/internal/device/foreign"
)

// system is the loader, and the devices of all its platforms in its own order.
type system struct {
	cl      api
	devices []identity
}

type identity struct{ platform, device uintptr }

var loadSystem = sync.OnceValues(func() (s system, err error) {
	if s.cl, err = loadAPI(); err != nil {
		return s, err
	}
	foreign.KeepSignals(func() { s.devices, err = s.cl.findDevices() })
	return s, err
})

// findDevices fails only if it finds none, so that one broken driver does not hide the others.
func (cl api) findDevices() (found []identity, err error) {
	platforms, err := cl.list(getPlatformIDs)
	if errors.Is(err, platformNotFound) || err == nil && len(platforms) == 0 {
		return nil, errors.New("the OpenCL loader finds no driver")
	}
	for _, platform := range platforms {
		devices, failure := cl.list(getDeviceIDs, platform, allDeviceTypes)
		if failure != nil && !errors.Is(failure, deviceNotFound) {
			err = failure
		}
		for _, device := range devices {
			found = append(found, identity{platform, device})
		}
	}
	switch {
	case len(found) > 0:
		return found, nil
	case err != nil:
		return nil, fmt.Errorf("OpenCL does not start (%w)", err)
	}
	return nil, errors.New("no OpenCL driver finds a device")
}

// Count returns the number of devices, or what is missing for there to be any.
func Count() (int, error) {
	s, err := loadSystem()
	return len(s.devices), err
}
