package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/halfulp/halfulp/internal/accuracy"
	"github.com/halfulp/halfulp/internal/audit"
	"github.com/halfulp/halfulp/internal/device"
	"github.com/halfulp/halfulp/internal/device/cpu"
	"github.com/halfulp/halfulp/internal/device/drivers"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/funcs"
	"github.com/halfulp/halfulp/internal/judge"
)

// meter measures functions on one or more code paths.
type meter struct {
	devices []device.Device
	names   []string
}

func newMeter(paths []string) (*meter, error) {
	m := &meter{}
	for _, name := range paths {
		var d device.Device
		var err error
		if slices.Contains(cpu.ISAs(), name) {
			d, err = cpu.Open(name)
		} else {
			d, err = drivers.Open(name)
		}
		if err != nil {
			return nil, err
		}
		if host, ok := d.(*cpu.Device); ok {
			name = host.ISA()
		}
		name, _, _ = strings.Cut(name, ":")
		m.devices, m.names = append(m.devices, d), append(m.names, name)
	}
	return m, nil
}

// measure fills in the rows, or leaves pending those that fail.
func (m *meter) measure(ctx context.Context, f *funcs.Func, t dtype.Type, rows []*accuracy.Row) error {
	job := audit.Job{Func: f, Type: t, Inputs: judge.Exhaustive{}, Digest: len(m.devices) > 1}
	coverage := accuracy.Exhaustive
	if job.Validate() != nil {
		job.Inputs, coverage = judge.Sampled{N: *samples}, accuracy.Sampled
	}
	for _, row := range rows {
		for _, d := range m.devices {
			job.Subjects = append(job.Subjects, audit.Subject{Device: d, Tier: funcs.Tiers[slices.IndexFunc(funcs.Tiers[:], row.Has)]})
		}
	}
	reports, err := job.Run(ctx)
	if err != nil {
		return err
	}
	var failures error
	for i, row := range rows {
		*row = accuracy.Row{Key: row.Key, Coverage: accuracy.Pending}
		own := reports[i*len(m.devices) : (i+1)*len(m.devices)]
		if err := m.verdict(job, own); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s %v %s: %w", f.Name, t, row.Tiers, err))
			continue
		}
		r := &own[0]
		row.Coverage, row.Inputs, row.Paths = coverage, r.Inputs, strings.Join(m.names, ",")
		row.WorstULP, row.CorrectlyRounded = audit.FormatError(r.Worst.Error), audit.FormatShare(r)
		if r.Worst.Error > 0 {
			row.At = job.Input(r.Worst)
			row.Got, row.Want = job.Outcome(r.Worst)
		}
	}
	return failures
}

func (m *meter) verdict(job audit.Job, reports []judge.Report) error {
	for i, r := range reports {
		if !r.Passed() {
			text := fmt.Sprintf("%d violations on %s", r.Violations, m.names[i])
			for _, c := range r.Examples {
				text += fmt.Sprintf("\n\t%s: %s ULP, %v", job.Describe(c), audit.FormatError(c.Error), c.Fault)
			}
			return errors.New(text)
		}
		if r.Digest != reports[0].Digest {
			return fmt.Errorf("%s and %s give different bits", m.names[0], m.names[i])
		}
	}
	return nil
}
