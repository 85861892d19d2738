package gpu

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unsafe"

	"github.com/halfulp/halfulp/internal/device/foreign"
	"github.com/halfulp/halfulp/internal/ir"
)

var errKernelClosed = errors.New("the kernel is closed")

// Entry describes a kernel in a module.
//
// Every parameter of the kernel has 64 bits: the number of elements, the address of
// each result, and then for each input its address or, if it is uniform, its encoding.
type Entry struct {
	Name    string
	Program *ir.Program
	// A block of Threads threads computes BlockLen elements.
	Threads, BlockLen int
}

// Kernel is a program loaded on a GPU. It is safe for concurrent use.
type Kernel struct {
	device   *Device
	entry    Entry
	module   *resource
	function uintptr
	closed   bool // guarded by the device's inUse
}

// LoadModule loads PTX or machine code, and returns a kernel for each of one or more entries.
func (d *Device) LoadModule(image []byte, entries ...Entry) ([]*Kernel, error) {
	kernels := make([]*Kernel, len(entries))
	err := d.use(func() error {
		module, err := d.newModule(image)
		if err != nil {
			return err
		}
		module.shares = len(entries)
		for i, entry := range entries {
			k := &Kernel{device: d, entry: entry, module: module}
			err := d.api.ModuleGetFunction.Call(uintptr(unsafe.Pointer(&k.function)), module.handle,
				uintptr(unsafe.Pointer(foreign.CString(entry.Name))))
			if err != nil {
				return errors.Join(err, d.disown(module))
			}
			kernels[i] = k
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return kernels, nil
}

func (d *Device) newModule(image []byte) (*resource, error) {
	log := make([]byte, 1024)
	options := [...]int32{optionErrorLog, optionErrorLogMaxSize}
	values := struct {
		log  *byte
		size uintptr
	}{&log[0], uintptr(len(log) - 1)}
	terminated := append(image[:len(image):len(image)], 0)
	var handle uintptr
	err := d.api.ModuleLoad.Call(uintptr(unsafe.Pointer(&handle)), uintptr(unsafe.Pointer(&terminated[0])),
		uintptr(len(options)), uintptr(unsafe.Pointer(&options)), uintptr(unsafe.Pointer(&values)))
	if err != nil {
		if complaint, _, _ := strings.Cut(foreign.GoString(&log[0]), "\n"); complaint != "" {
			err = fmt.Errorf("%w (%s)", err, complaint)
		}
		return nil, err
	}
	module := d.own(handle, &d.api.ModuleUnload)
	module.image = terminated
	return module, nil
}

// Entry is what the kernel was loaded with.
func (k *Kernel) Entry() Entry { return k.entry }

// Close waits for the kernel's work. A module is unloaded with the last of its kernels.
func (k *Kernel) Close() error { return k.device.retire(k.module, &k.closed) }

// enqueue launches the kernel on n > 0 elements. operands are as Entry describes.
func (k *Kernel) enqueue(stream uintptr, n int, operands []uint64) error {
	if k.closed {
		return errKernelClosed
	}
	api := k.device.api
	blocks := (n-1)/k.entry.BlockLen + 1
	if blocks > math.MaxInt32 || uint64(blocks)*uint64(k.entry.Threads) > api.MaxGridThreads {
		return fmt.Errorf("%d elements are too many for one launch", n)
	}
	// The parameters go in one buffer, the only way that HIP's header promises to accept.
	buffer := append(append(make([]uint64, 0, 1+len(operands)), uint64(n)), operands...)
	size := uintptr(8 * len(buffer))
	extra := struct {
		bufferKey uintptr
		buffer    *uint64
		sizeKey   uintptr
		size      *uintptr
		end       uintptr
	}{extraBuffer, &buffer[0], extraBufferSize, &size, api.EndOfExtra}
	const sharedBytes, params = 0, 0
	return api.LaunchKernel.Call(k.function, uintptr(blocks), 1, 1, uintptr(k.entry.Threads), 1, 1,
		sharedBytes, stream, params, uintptr(unsafe.Pointer(&extra)))
}
