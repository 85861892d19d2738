package probe

import (
	"github.com/halfulp/halfulp/internal/grid"
	"github.com/halfulp/halfulp/internal/ir"
)

// ScreenGrids is Screen for kernels. It joins the steps of each, since a compiler that
// inlines them can fuse one step's product with the next one's sum.
func (f *Findings) ScreenGrids(kernels []*grid.Kernel) error {
	if f.hasF64 && len(f.defects) == 0 {
		return nil
	}
	for _, k := range kernels {
		if err := f.Screen(joined(k)); err != nil {
			return err
		}
	}
	return nil
}

// joined has the nodes of all steps, with a slot's source in place of each parameter that reads it.
func joined(k *grid.Kernel) *ir.Program {
	all, sources := &ir.Program{}, map[int]ir.ID{}
	for _, step := range k.Steps {
		ids := make([]ir.ID, len(step.Program.Nodes))
		for id, n := range step.Program.Nodes {
			if n.Op == ir.OpParam {
				if source, ok := sources[step.Args[int(n.Imm)%len(step.Args)]]; ok { // a fold takes its slots twice
					ids[id] = source
					continue
				}
			}
			for i, arg := range n.Operands() {
				n.Args[i] = ids[arg]
			}
			ids[id], all.Nodes = ir.ID(len(all.Nodes)), append(all.Nodes, n)
		}
		for i, id := range step.Program.Results {
			sources[step.Results[i]] = ids[id]
		}
	}
	return all
}
