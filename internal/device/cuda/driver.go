package cuda

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"unsafe"
)

// entry is a function of the driver. All take integers and pointers, and return a status.
type entry int

const (
	initialize entry = iota
	getErrorName
	getErrorString
	deviceGetCount
	deviceGet
	deviceGetName
	deviceGetAttribute
	primaryContextRetain
	primaryContextRelease
	contextPush
	contextPop
	moduleLoad
	moduleGetFunction
	moduleUnload
	launchKernel
	memGetInfo
	memAlloc
	memFree
	memAllocHost
	memFreeHost
	copyToDevice
	copyToHost
	copyOnDevice
	streamCreate
	streamSynchronize
	streamDestroy
	eventCreate
	eventRecord
	eventSynchronize
	eventElapsedTime
	eventDestroy

	entryCount
)

// symbols holds the only mention of the driver's names. All exist since CUDA 11.0.
var symbols = [entryCount]string{
	initialize:            "cuInit",
	getErrorName:          "cuGetErrorName",
	getErrorString:        "cuGetErrorString",
	deviceGetCount:        "cuDeviceGetCount",
	deviceGet:             "cuDeviceGet",
	deviceGetName:         "cuDeviceGetName",
	deviceGetAttribute:    "cuDeviceGetAttribute",
	primaryContextRetain:  "cuDevicePrimaryCtxRetain",
	primaryContextRelease: "cuDevicePrimaryCtxRelease_v2",
	contextPush:           "cuCtxPushCurrent_v2",
	contextPop:            "cuCtxPopCurrent_v2",
	moduleLoad:            "cuModuleLoadDataEx",
	moduleGetFunction:     "cuModuleGetFunction",
	moduleUnload:          "cuModuleUnload",
	launchKernel:          "cuLaunchKernel",
	memGetInfo:            "cuMemGetInfo_v2",
	memAlloc:              "cuMemAlloc_v2",
	memFree:               "cuMemFree_v2",
	memAllocHost:          "cuMemAllocHost_v2",
	memFreeHost:           "cuMemFreeHost",
	copyToDevice:          "cuMemcpyHtoDAsync_v2",
	copyToHost:            "cuMemcpyDtoHAsync_v2",
	copyOnDevice:          "cuMemcpyDtoDAsync_v2",
	streamCreate:          "cuStreamCreate",
	streamSynchronize:     "cuStreamSynchronize",
	streamDestroy:         "cuStreamDestroy_v2",
	eventCreate:           "cuEventCreate",
	eventRecord:           "cuEventRecord",
	eventSynchronize:      "cuEventSynchronize",
	eventElapsedTime:      "cuEventElapsedTime",
	eventDestroy:          "cuEventDestroy_v2",
}

// Values of the driver's enumerations.
const (
	statusOutOfMemory     = 2
	statusNoDevice        = 100
	attributeMajor        = 75
	attributeMinor        = 76
	streamNonBlocking     = 1
	optionErrorLog        = 5
	optionErrorLogMaxSize = 6
)

// ErrOutOfMemory matches, under errors.Is, the error of a call that ran out of memory.
// The device stays usable.
var ErrOutOfMemory = errors.New("out of device memory")

// callError is a failed call of the driver.
type callError struct {
	call, meaning string
	status        uint32
}

func (e *callError) Error() string { return e.call + ": " + e.meaning }

func (e *callError) Is(target error) bool {
	return target == ErrOutOfMemory && e.status == statusOutOfMemory
}

type driver struct {
	symbols   *[entryCount]string
	addresses [entryCount]uintptr
}

// loadDriver never unloads the library, which runs threads of its own.
var loadDriver = sync.OnceValues(func() (*driver, error) {
	find, err := openLibrary()
	if err != nil {
		return nil, err
	}
	d := &driver{symbols: &symbols}
	for e, symbol := range d.symbols {
		if d.addresses[e], err = find(symbol); err != nil {
			return nil, fmt.Errorf("the NVIDIA driver lacks %s: one for CUDA 11.0 or later is needed", symbol)
		}
	}
	if err := d.call(initialize, 0); err != nil {
		if failed, ok := errors.AsType[*callError](err); ok && failed.status == statusNoDevice {
			return nil, fmt.Errorf("the NVIDIA driver finds no GPU (%w)", err)
		}
		return nil, fmt.Errorf("the NVIDIA driver does not start (%w)", err)
	}
	return d, nil
})

// call keeps a pointer alive and in place if it is converted in the list of arguments.
//
//go:uintptrescapes
func (d *driver) call(e entry, args ...uintptr) error {
	status := invoke(d.addresses[e], args...)
	if status == 0 {
		return nil
	}
	var name, text *byte
	invoke(d.addresses[getErrorName], uintptr(status), uintptr(unsafe.Pointer(&name)))
	invoke(d.addresses[getErrorString], uintptr(status), uintptr(unsafe.Pointer(&text)))
	meaning := fmt.Sprint("error ", status)
	if name != nil && text != nil {
		meaning = goString(text) + ", " + goString(name)
	}
	return &callError{strings.TrimSuffix(d.symbols[e], "_v2"), meaning, status}
}

func goString(p *byte) string {
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}

func cString(s string) *byte { return &append([]byte(s), 0)[0] }
