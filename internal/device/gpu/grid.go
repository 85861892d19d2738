package gpu

import (
	"cmp"

	"github.com/halfulp/halfulp/internal/device"
	"github.com/halfulp/halfulp/internal/grid"
)

// GridEntry describes a grid kernel in a module. Its parameters have 64 bits each, and are
// Kernel.Arguments, where an operand's base is the address of the element at its offset.
type GridEntry struct {
	Name   string
	Kernel *grid.Kernel
	// A launch is a one-dimensional grid of Blocks(shape) blocks, each of Threads threads.
	Threads int
	Blocks  func(shape []int) int
	// Arguments, if set, turns Kernel.Arguments into the parameters. It may overwrite them.
	Arguments func(shape []int, words []uint64) []uint64
}

// PlainEntry describes, as a grid kernel, code that takes the parameters of an Entry.
// k.Plain() must be its program.
func PlainEntry(k *grid.Kernel, e Entry) GridEntry {
	dropStrides := func(_ []int, words []uint64) []uint64 {
		kept, rest := words[:1], words[1:]
		for _, ports := range [...][]grid.Port{k.Outputs, k.Inputs} {
			for _, port := range ports {
				if kept, rest = append(kept, rest[0]), rest[1:]; port.Access == grid.Dense {
					rest = rest[1:]
				}
			}
		}
		return kept
	}
	return GridEntry{e.Name, k, e.Threads, func(shape []int) int { return e.blocks(shape[0]) }, dropStrides}
}

type gridKernel struct {
	*function
	entry GridEntry
}

// LoadGridModule loads PTX or machine code, and returns a kernel for each of one or more entries.
func (d *Device) LoadGridModule(image []byte, entries ...GridEntry) ([]device.GridKernel, error) {
	functions, err := d.loadFunctions(image, len(entries), func(i int) string { return entries[i].Name })
	if err != nil {
		return nil, err
	}
	kernels := make([]device.GridKernel, len(entries))
	for i, entry := range entries {
		kernels[i] = &gridKernel{functions[i], entry}
	}
	return kernels, nil
}

func (k *gridKernel) Launch(shape []int, outputs, inputs []grid.Operand) error {
	d, e := k.device, &k.entry
	return d.use(func() (err error) {
		words := e.Kernel.Arguments(shape, outputs, inputs, func(o *grid.Operand, size int) uint64 {
			address, stray := d.address(o.Buffer, o.Offset*size, size)
			err = cmp.Or(err, stray)
			return uint64(address)
		})
		if err != nil {
			return err
		}
		if e.Arguments != nil {
			words = e.Arguments(shape, words)
		}
		return k.start(d.queue, e.Blocks(shape), e.Threads, words)
	})
}
