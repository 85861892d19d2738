package judge

import (
	"fmt"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/oracle"
)

// worker holds the buffers with which one goroutine judges chunks.
type worker struct {
	f        *oracle.Function
	t        dtype.Type
	args     []dtype.Slice
	keys     []uint64 // nil without a digest
	trials   []trial
	sweepers []*oracle.Sweeper // for each result, made when first needed
	memos    [4096]answerMemo
}

// trial is one candidate's part in a chunk.
type trial struct {
	Candidate
	results []dtype.Slice
	report  Report
	// known is the worst error in the chunks merged so far. A smaller one is no news.
	known float64
}

func (t *trial) reset(known float64) {
	t.report, t.known = Report{Examples: t.report.Examples[:0]}, known
}

func newWorker(job Job, capacity int) *worker {
	w := &worker{f: job.Function, t: job.Type}
	for _, kind := range w.f.Args {
		w.args = append(w.args, dtype.Make(kind.In(w.t), capacity))
	}
	for _, c := range job.Candidates {
		t := trial{Candidate: c}
		for _, result := range w.f.Results {
			t.results = append(t.results, dtype.Make(result.Kind.In(w.t), capacity))
		}
		w.trials = append(w.trials, t)
	}
	if job.Digest {
		w.keys = make([]uint64, capacity)
	}
	return w
}

func resize(buffers []dtype.Slice, n int) {
	for i := range buffers {
		buffers[i].Len = n
	}
}

// judge adds n inputs of the source, from number start on, to each trial's report.
func (w *worker) judge(inputs source, start uint64, n int) error {
	resize(w.args, n)
	inputs.fill(w.args, start)
	if w.keys != nil {
		hashInputs(w.keys[:n], w.args)
	}
	for i := range w.trials {
		if err := w.call(&w.trials[i], n); err != nil {
			return err
		}
	}
	if g, ok := inputs.(*grid); ok && w.t != dtype.F64 {
		g.rows(start, n, w.sweep)
		return nil
	}
	for i := range n {
		in := inputAt(w.args, i)
		args := w.f.Decode(w.t, in)
		for result := range w.f.Results {
			want := w.f.Eval(w.t, result, args)
			for j := range w.trials {
				w.trials[j].settle(in, i, result, &want, 0)
			}
		}
	}
	return nil
}

func (w *worker) call(t *trial, n int) error {
	resize(t.results, n)
	for _, result := range t.results {
		clear(result.Bytes()) // what a candidate fails to write must not depend on the chunk before
	}
	if err := t.Impl(t.results, w.args); err != nil {
		return fmt.Errorf("%s in %v by %s: %w", w.f.Name, w.t, t.Name, err)
	}
	t.report.Inputs += uint64(n)
	t.report.Results += uint64(n * len(t.results))
	for which := 0; w.keys != nil && which < len(t.results); which++ {
		t.report.Digest += digest(w.keys, t.results[which], which)
	}
	return nil
}

// settle judges one result of element i. An error under negligible cannot be the worst.
func (t *trial) settle(in oracle.Input, i, result int, want *oracle.Answer, negligible float64) {
	out := t.results[result]
	got := out.Bits(i)
	c := Case{Input: in, Result: result, Got: got, Want: want.Bits, Error: want.Error(got), Limit: t.Bound.MaxULP}
	c.Measured = c.Error
	if out.Type.Same(got, want.Bits) {
		t.report.CorrectlyRounded++
	} else if c.Fault = t.Bound.fault(out.Type, got, want); c.Fault != NoFault {
		t.report.Violations++
		t.report.noteExample(c)
	}
	if c.Error >= negligible && c.Error >= t.report.Worst.Error {
		t.report.noteError(c)
	}
}
