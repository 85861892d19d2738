package cuda

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unsafe"

	"github.com/halfulp/halfulp/internal/backend/ptx"
	"github.com/halfulp/halfulp/internal/device"
	"github.com/halfulp/halfulp/internal/ir"
	"github.com/halfulp/halfulp/internal/ir/passes"
)

var errKernelClosed = errors.New("the kernel is closed")

// Kernel is a program loaded on a GPU. It is safe for concurrent use.
type Kernel struct {
	device            *Device
	program           *ir.Program
	module            *resource
	function          uintptr
	threads, blockLen int
}

// Compile is Load for callers that work on host memory only.
func (d *Device) Compile(p *ir.Program) (device.Kernel, error) {
	k, err := d.Load(p)
	if err != nil {
		return nil, err
	}
	return k, nil
}

// Load optimises and compiles p, which must be well formed.
func (d *Device) Load(p *ir.Program) (*Kernel, error) {
	return d.load(passes.Optimize(p), ptx.Options{SM: d.sm})
}

func (d *Device) load(p *ir.Program, options ptx.Options) (*Kernel, error) {
	source, err := ptx.Compile(p, options)
	if err != nil {
		return nil, d.named(err)
	}
	k := &Kernel{device: d, program: p, threads: source.Threads, blockLen: source.BlockLen}
	err = d.use(func() (err error) {
		k.module, k.function, err = d.loadModule(source.Text, ptx.Entry)
		return err
	})
	if err != nil {
		return nil, err
	}
	return k, nil
}

func (d *Device) loadModule(image, name string) (module *resource, function uintptr, err error) {
	log := make([]byte, 1024)
	options := [...]int32{optionErrorLog, optionErrorLogMaxSize}
	values := struct {
		log  *byte
		size uintptr
	}{&log[0], uintptr(len(log) - 1)}
	var handle uintptr
	err = d.call(moduleLoad, uintptr(unsafe.Pointer(&handle)), uintptr(unsafe.Pointer(cString(image))),
		uintptr(len(options)), uintptr(unsafe.Pointer(&options)), uintptr(unsafe.Pointer(&values)))
	if err != nil {
		if complaint, _, _ := strings.Cut(goString(&log[0]), "\n"); complaint != "" {
			err = fmt.Errorf("%w (%s)", err, complaint)
		}
		return nil, 0, err
	}
	module = d.own(handle, moduleUnload)
	err = d.call(moduleGetFunction, uintptr(unsafe.Pointer(&function)), handle, uintptr(unsafe.Pointer(cString(name))))
	if err != nil {
		return nil, 0, errors.Join(err, d.disown(module))
	}
	return module, function, nil
}

// Close waits for the kernel's work and unloads it.
func (k *Kernel) Close() error { return k.device.retire(k.module) }

// enqueue launches the kernel on n > 0 elements. operands are as ptx.Module describes.
func (k *Kernel) enqueue(stream uintptr, n int, operands []uint64) error {
	if k.module.released {
		return errKernelClosed
	}
	blocks := (n-1)/k.blockLen + 1
	if blocks > math.MaxInt32 {
		return fmt.Errorf("%d elements are too many for one launch", n)
	}
	length := uint64(n)
	params := append(make([]*uint64, 0, 1+len(operands)), &length)
	for i := range operands {
		params = append(params, &operands[i])
	}
	const sharedBytes, extra = 0, 0
	return k.device.call(launchKernel, k.function, uintptr(blocks), 1, 1, uintptr(k.threads), 1, 1,
		sharedBytes, stream, uintptr(unsafe.Pointer(&params[0])), extra)
}
