package conform

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/halfulp/halfulp/internal/judge"
	"github.com/halfulp/halfulp/internal/report"
)

// failing has several chunks and results, with violations in each.
func failing() Request {
	limit := 0.6
	r := Request{Functions: []string{"exp", "log"}, Types: []string{"f32"}, Tiers: []string{"fast"}}
	r.MaxULP, r.Samples, r.Seed = &limit, 3*judge.ChunkLen+100, 7
	return r
}

func run(t *testing.T, r Request) *report.Report {
	t.Helper()
	found, err := Run(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func wantSame(t *testing.T, got, want *report.Report) {
	t.Helper()
	var a, b bytes.Buffer
	if err := errors.Join(got.WriteJSON(&a), want.WriteJSON(&b)); err != nil || !want.Failed() || !bytes.Equal(a.Bytes(), b.Bytes()) {
		t.Errorf("the reports differ, or found nothing (%v):\n%.2000s\n%.2000s", err, &a, &b)
	}
}

func TestShardsMergeToTheWhole(t *testing.T) {
	var shards []*report.Report
	for i := range 5 {
		r := failing()
		r.Shard, r.Shards = 5-i, 5
		shards = append(shards, run(t, r))
	}
	merged, err := report.Merge(shards...)
	if err != nil {
		t.Fatal(err)
	}
	wantSame(t, merged, run(t, failing()))
}

func TestAnInterruptedRunResumes(t *testing.T) {
	r := failing()
	r.Checkpoint = filepath.Join(t.TempDir(), "progress.json")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	r.Progress = func(result *report.Result, _, _ uint64) {
		if result.Name == "log" {
			interrupt()
		}
	}
	if _, err := Run(ctx, r); !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), r.Checkpoint) {
		t.Fatalf("got %v", err)
	}
	left := map[string]uint64{}
	r.Progress = func(result *report.Result, _, total uint64) { left[result.Name] = total }
	wantSame(t, run(t, r), run(t, failing()))
	if left["exp"] != 0 || left["log"] >= r.Samples {
		t.Errorf("the second run tried %v inputs", left)
	}

	// A run for other functions keeps these.
	r.Functions = []string{"sqrt"}
	run(t, r)
	if kept, err := report.ReadFile(r.Checkpoint); err != nil || len(kept.Results) != 3 {
		t.Errorf("the checkpoint has %+v, %v", kept, err)
	}
}

func TestProgressIsSavedOnTheWay(t *testing.T) {
	defer func(d time.Duration) { saveEvery = d }(saveEvery)
	saveEvery = 0
	r := failing()
	r.Functions, r.Checkpoint = r.Functions[:1], filepath.Join(t.TempDir(), "progress.json")
	var partial bool
	r.Progress = func(*report.Result, uint64, uint64) {
		if saved, err := report.ReadFile(r.Checkpoint); err == nil && saved.Results[0].Found.Inputs < r.Samples {
			partial = true
		}
	}
	if run(t, r); !partial {
		t.Error("nothing was saved before the end")
	}
}

func TestAnotherRunsCheckpointIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "progress.json")
	base := func() Request {
		r := failing()
		r.Functions, r.Checkpoint, r.Shard, r.Shards = r.Functions[:1], path, 1, 2
		return r
	}
	run(t, base())
	for want, change := range map[string]func(*Request){
		"seed":          func(r *Request) { r.Seed++ },
		"another shard": func(r *Request) { r.Shard = 2 },
		"cannot resume": func(r *Request) {
			r.Checkpoint += ".txt"
			if err := os.WriteFile(r.Checkpoint, []byte("my notes"), 0o600); err != nil {
				t.Fatal(err)
			}
		},
	} {
		r := base()
		change(&r)
		before, _ := os.ReadFile(r.Checkpoint)
		_, err := Run(t.Context(), r)
		if after, _ := os.ReadFile(r.Checkpoint); err == nil || !strings.Contains(err.Error(), want) || !bytes.Equal(before, after) {
			t.Errorf("got %v, want an error with %q and no change", err, want)
		}
	}
}
