package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/halfulp/halfulp/internal/audit"
	"github.com/halfulp/halfulp/internal/device/drivers"
	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/expr"
	"github.com/halfulp/halfulp/internal/funcs"
	"github.com/halfulp/halfulp/internal/judge"
	"github.com/halfulp/halfulp/internal/number"
)

func init() { commands = append(commands, checkCommand) }

type checkOptions struct {
	device        string
	types, tiers  []string
	ranges        []string
	exhaustive    bool
	samples, seed uint64
	maxULP        float64
	hasMaxULP     bool
}

func checkCommand() *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:   "check [FUNCTION]...",
		Short: "Measure functions against exact values, and hold them to their bounds",
		Long: `Measure functions against exact values, and hold them to their bounds.

Without a name it checks every function. A sample holds special values, every binade and
the neighbours of each threshold; a domain no larger than the sample is tried whole.`,
		Example: `  halfulp check exp
  halfulp check log --type f32 --tier all --exhaustive
  halfulp check pow --type f64 --range 0.5..2 --range=-100..100 --device cuda:0`,
		ValidArgs: funcs.Names(),
		RunE: func(cmd *cobra.Command, names []string) error {
			if o.exhaustive && cmd.Flags().Changed("samples") {
				return errors.New("--exhaustive and --samples exclude each other")
			}
			o.hasMaxULP = cmd.Flags().Changed("max-ulp")
			return o.check(cmd.Context(), names, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.device, "device", "cpu", "where to run: "+drivers.Forms())
	flags.StringSliceVar(&o.types, "type", []string{"all"}, "f16, bf16, f32, f64 or all")
	flags.StringSliceVar(&o.tiers, "tier", []string{"default"}, "fast, default, high or all")
	flags.BoolVar(&o.exhaustive, "exhaustive", false, "try every input, up to 2^32; without --type, types with more are sampled")
	flags.Uint64Var(&o.samples, "samples", judge.DefaultSamples, "how many inputs to try")
	flags.Uint64Var(&o.seed, "seed", 0, "chooses the sample")
	flags.StringArrayVar(&o.ranges, "range", nil, "keep an argument within `LO..HI`; repeat it for the next argument")
	flags.Float64Var(&o.maxULP, "max-ulp", 0, "hold results to this error instead of their tier's bound")
	return cmd
}

func (o *checkOptions) check(ctx context.Context, names []string, stdout, stderr io.Writer) (err error) {
	jobs, tiers, err := o.plan(names, stderr)
	if err != nil {
		return err
	}
	d, err := drivers.Open(o.device)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()

	report := checkReport{out: stdout}
	for i, job := range jobs {
		for _, tier := range tiers {
			job.Subjects = append(job.Subjects, audit.Subject{Device: d, Tier: tier})
		}
		bar := progressBar(stderr, fmt.Sprintf("%s %v", job.Func.Name, job.Type))
		job.Progress = func(done, total uint64) {
			bar.ChangeMax64(int64(total))
			_ = bar.Set64(int64(done)) // a bar that cannot be drawn does no harm
		}
		results, err := job.Run(ctx)
		_ = bar.Clear()
		if err != nil {
			return err
		}
		if i == 0 {
			report.heading(d)
		}
		for i := range results {
			report.row(job, tiers[i], &results[i])
		}
	}
	return report.finish()
}

// plan checks all that the user typed before any work starts.
func (o *checkOptions) plan(names []string, notes io.Writer) (jobs []audit.Job, tiers []funcs.Tier, err error) {
	types, allTypes, err := parseChoices(o.types, dtype.Floats[:], parseFloatType)
	if err != nil {
		return nil, nil, err
	}
	if tiers, _, err = parseChoices(o.tiers, funcs.Tiers[:], funcs.ParseTier); err != nil {
		return nil, nil, err
	}
	ranges, err := parseRanges(o.ranges)
	switch {
	case err != nil:
		return nil, nil, err
	case o.samples == 0:
		return nil, nil, errors.New("--samples must be at least 1")
	case o.hasMaxULP && !(o.maxULP >= 0):
		return nil, nil, fmt.Errorf("--max-ulp must be 0 or more, not %v", o.maxULP)
	}
	functions, err := findFunctions(names)
	if err != nil {
		return nil, nil, err
	}
	for _, f := range functions {
		for _, t := range types {
			job := audit.Job{Func: f, Type: t, Inputs: judge.Exhaustive{Ranges: ranges}}
			if o.hasMaxULP {
				job.Bound = &funcs.Bound{MaxULP: o.maxULP}
			}
			if !o.exhaustive || allTypes && job.Validate() != nil {
				job.Inputs = judge.Sampled{N: o.samples, Seed: o.seed, Ranges: ranges}
			}
			// f64 has a value in every range, so something is always left to check.
			if err := job.Validate(); allTypes && errors.Is(err, judge.ErrEmptyRange) && t != dtype.F64 {
				_, _ = fmt.Fprintf(notes, "not checked: %v\n", err)
				continue
			} else if err != nil {
				return nil, nil, err
			}
			jobs = append(jobs, job)
		}
	}
	return jobs, tiers, nil
}

// findFunctions returns the named functions, or all if none is named.
func findFunctions(names []string) ([]*funcs.Func, error) {
	names, err := knownFunctions(names, funcs.Names())
	functions := make([]*funcs.Func, len(names))
	for i, name := range names {
		functions[i], _ = funcs.Lookup(name)
	}
	return functions, err
}

// knownFunctions returns names if all are known, or all that are known if there are none.
func knownFunctions(names, known []string) ([]string, error) {
	if len(names) == 0 {
		return known, nil
	}
	for _, name := range names {
		if slices.Contains(known, name) {
			continue
		}
		if closest, ok := expr.Closest(name, known); ok {
			return nil, fmt.Errorf("unknown function %q; did you mean %s?", name, closest)
		}
		return nil, fmt.Errorf("unknown function %q: docs/accuracy.md lists them", name)
	}
	return names, nil
}

// parseChoices reads the values of a flag that also takes "all".
func parseChoices[T comparable](names []string, all []T, parse func(string) (T, error)) (chosen []T, isAll bool, err error) {
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		if name == "all" {
			isAll = true
			continue
		}
		choice, err := parse(name)
		if err != nil {
			return nil, false, err
		}
		if !slices.Contains(chosen, choice) {
			chosen = append(chosen, choice)
		}
	}
	if isAll {
		return all, true, nil
	}
	return chosen, false, nil
}

func parseFloatType(name string) (dtype.Type, error) {
	if t, err := dtype.Parse(name); err == nil && t.IsFloat() {
		return t, nil
	}
	return dtype.Invalid, fmt.Errorf("cannot check type %q: use f16, bf16, f32, f64 or all", name)
}

func parseRanges(texts []string) ([]judge.Range, error) {
	var ranges []judge.Range
	for _, text := range texts {
		lo, hi, _ := strings.Cut(text, "..")
		var ends [2]float64
		for i, end := range []string{lo, hi} {
			bits, err := number.Parse(dtype.F64, end)
			if ends[i] = math.Float64frombits(bits); err != nil || strings.Contains(text, "...") {
				return nil, fmt.Errorf("--range %q is not of the form LO..HI", text)
			}
		}
		if !(ends[0] <= ends[1]) {
			return nil, fmt.Errorf("--range %q is empty", text)
		}
		ranges = append(ranges, judge.Range{Lo: ends[0], Hi: ends[1]})
	}
	return ranges, nil
}

// progressBar draws on a terminal only, so that logs stay clean.
func progressBar(w io.Writer, label string) *progressbar.ProgressBar {
	file, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		w = io.Discard
	}
	return progressbar.NewOptions64(math.MaxInt64, progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(label),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
}
