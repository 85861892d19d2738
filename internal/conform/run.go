package conform

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"strings"

	"github.com/halfulp/halfulp/internal/impl"
	"github.com/halfulp/halfulp/internal/impl/own"
	"github.com/halfulp/halfulp/internal/judge"
	"github.com/halfulp/halfulp/internal/report"
	"github.com/halfulp/halfulp/internal/spec"
	"github.com/halfulp/halfulp/internal/version"
)

// ErrUnchecked matches the error that comes with a whole report in which something that
// was asked for by name could not be checked.
var ErrUnchecked = errors.New("not checked")

// checker is a request under way.
type checker struct {
	Request
	spec       *spec.Spec // nil without one
	opened     impl.Implementation
	report     *report.Report
	checkpoint *checkpoint
}

// Run carries out a request. Violations, crashes and hangs are findings, not errors.
// After an error the report is nil, unless the error matches ErrUnchecked.
func Run(ctx context.Context, r Request) (found *report.Report, err error) {
	c := &checker{Request: r, opened: r.Implementation}
	tasks, err := c.prepare()
	if err != nil {
		return nil, err
	}
	if c.opened == nil {
		if c.opened, err = c.open(ctx); err != nil {
			return nil, err
		}
		defer func() {
			if closeErr := c.opened.Close(); closeErr != nil && err == nil {
				found, err = nil, closeErr
			}
		}()
	}
	described := c.opened.Describe()
	if digest := c.digest(); digest != "" {
		described.Driver = strings.TrimPrefix(described.Driver+", "+digest, ", ")
	}
	c.report = &report.Report{Tool: version.String(), Options: c.Options, Device: described.Device, Driver: described.Driver}
	if err := c.checkpoint.begin(c.report); err != nil {
		return nil, err
	}
	for _, t := range tasks {
		if err := c.do(ctx, t); err != nil {
			return nil, c.checkpoint.abandon(err)
		}
	}
	if err := c.checkpoint.save(); err != nil {
		return nil, err
	}
	return c.conclude()
}

func (c *checker) prepare() (tasks []task, err error) {
	if err := c.complete(); err != nil {
		return nil, err
	}
	if err := c.checkImpl(); err != nil {
		return nil, err
	}
	if c.Spec != "" {
		if c.spec, err = spec.Open(c.Spec); err != nil {
			return nil, err
		}
		c.SpecHash = c.spec.Hash
	}
	if tasks, err = c.plan(c.spec); err != nil {
		return nil, err
	}
	c.checkpoint, err = openCheckpoint(c.Checkpoint, c.Options)
	return tasks, err
}

// do adds a task's result to the report. What the implementation lacks is left out unless it was named.
func (c *checker) do(ctx context.Context, t task) (err error) {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	result, source := report.Result{Subject: t.Subject}, c.opened
	if functions, ok := source.(own.Functions); ok {
		functions.Tier = t.tier
		source, result.Tier = functions, t.tier.String()
	}
	f, err := source.Load(ctx, t.Subject)
	if err == nil {
		if err = c.judge(ctx, t, f, &result); f.Close != nil {
			err = errors.Join(err, f.Close())
		}
	}
	failure, failed := errors.AsType[*impl.Failure](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case failed:
		result.Failure = &report.Failure{Hung: failure.Hung, Input: failure.Input, Detail: failure.Detail}
	case errors.Is(err, impl.ErrLacks) && len(c.Functions) == 0 && c.kind() != Own:
		return nil
	case errors.Is(err, impl.ErrLacks), errors.Is(err, judge.ErrEmptyRange):
		result.Skipped = err.Error()
	case err != nil:
		return err
	}
	if c.Shards == 1 { // otherwise merge does it, which needs each shard's chunks
		result.SkipIfUnjudged()
	}
	c.report.Results = append(c.report.Results, result)
	if c.Finished != nil {
		c.Finished(c.report, &result)
	}
	return nil
}

// judge fills in result, even in part if there is an error.
func (c *checker) judge(ctx context.Context, t task, f *impl.Function, result *report.Result) error {
	job := judge.Job{Function: t.Oracle(), Type: t.Type, Inputs: t.inputs, Detail: true}
	if job.Candidates = []judge.Candidate{c.candidate(t, f, result)}; job.Inputs == nil {
		job.Inputs = listOf(f.Inputs)
	}
	if c.Progress != nil {
		job.Progress = func(done, total uint64) { c.Progress(result, done, total) }
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var earlier judge.Report
	var latest *judge.Report
	sum := func() {
		if result.Found = earlier.Clone(); latest != nil {
			result.Found.Merge(latest)
		}
	}
	job.Merged = func(chunk int, found []judge.Report) {
		copied := found[0].Clone()
		if result.Coverage.Done[chunk], latest = true, &copied; c.checkpoint.isDue() {
			sum()
			c.checkpoint.note(result)
			if err := c.checkpoint.save(); err != nil {
				stop(err)
			}
		}
	}
	plan, err := judge.NewPlan(job)
	if err != nil {
		return err
	}
	result.Coverage = report.Coverage{Exhaustive: plan.Exhaustive(), Planned: plan.Len(), Chunks: plan.Chunks(), Done: make([]bool, plan.Chunks())}
	if earlier, err = c.checkpoint.resume(result); err != nil {
		return err
	}
	chunks, err := c.share(result)
	if err != nil {
		return err
	}
	_, err = plan.Run(ctx, chunks)
	sum()
	c.checkpoint.note(result)
	return err
}

// share lists the chunks that this shard has yet to do. Each subject starts at a shard
// of its own, so that those with few chunks do not all fall to the first.
func (c *checker) share(result *report.Result) (chunks []int, err error) {
	h := fnv.New32a()
	_, _ = fmt.Fprint(h, result.Subject, result.Tier)
	first := int(h.Sum32() >> 8)
	for chunk, done := range result.Coverage.Done {
		switch isOurs := (first+chunk)%c.Shards == c.Shard-1; {
		case done && !isOurs:
			return nil, fmt.Errorf("%s holds the work of another shard: give each shard a checkpoint of its own", c.Checkpoint)
		case !done && isOurs:
			chunks = append(chunks, chunk)
		}
	}
	return chunks, nil
}

// conclude refuses to call a check done if a named function was not checked in a named type, or in any.
func (c *checker) conclude() (*report.Report, error) {
	checked := map[string]bool{}
	for _, result := range c.report.Results {
		checked[result.Name] = checked[result.Name] || result.Skipped == ""
		checked[""] = checked[""] || result.Skipped == ""
	}
	_, anyType, _ := c.types()
	var missed []string
	for _, result := range c.report.Results {
		if result.Skipped != "" && (!checked[""] || len(c.Functions) > 0 && (!anyType || !checked[result.Name])) {
			missed = append(missed, result.Skipped)
		}
	}
	switch {
	case len(c.report.Results) == 0:
		return nil, fmt.Errorf("%s has none of these functions", c.Impl)
	case len(missed) > 0:
		return c.report, fmt.Errorf("%w: %s", ErrUnchecked, strings.Join(missed[:min(len(missed), 4)], "; "))
	}
	return c.report, nil
}
