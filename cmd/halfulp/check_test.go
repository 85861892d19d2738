package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestCheckPasses(t *testing.T) {
	got := invoke(t, "", "check", "exp", "--samples", "65536")
	if got.status != statusOK || got.stderr != "" || !strings.Contains(got.stdout, "4 passed, 0 failed") {
		t.Fatalf("got %+v", got)
	}
	row := regexp.MustCompile(`exp +f16 +default +ok +≤ 0\.51 +0\.50\d\d +99\.\d+% +all 65536 +exp\(\S+\): got 0x\S+, want 0x\S+\n`)
	if !row.MatchString(got.stdout) {
		t.Errorf("no full row for f16 in\n%s", got.stdout)
	}
}

func TestCheckFailsUnderATighterBound(t *testing.T) {
	got := invoke(t, "", "check", "log", "--type", "f32", "--tier", "fast,high", "--max-ulp", "1", "--samples", "20000")
	if got.status != statusViolation || !strings.Contains(got.stdout, "FAIL") || !strings.Contains(got.stdout, "1 passed, 1 failed") {
		t.Errorf("got %+v", got)
	}
}

func TestCheckSweepsARange(t *testing.T) {
	got := invoke(t, "", "check", "exp2", "--type", "float", "--exhaustive", "--range=-2..-1")
	if got.status != statusOK || !strings.Contains(got.stdout, "all 8388609") {
		t.Errorf("got %+v", got)
	}
}

func TestCheckPassesOverATypeOutsideTheRange(t *testing.T) {
	got := invoke(t, "", "check", "log", "--range", "1e5..1e6", "--tier", "fast,fast", "--samples", "1000")
	if got.status != statusOK || !strings.Contains(got.stderr, "f16") || !strings.Contains(got.stdout, "3 passed") {
		t.Errorf("got %+v", got)
	}
}

func TestCheckRefusals(t *testing.T) {
	wantRefusal(t, "f16", "check", "log", "--range", "1e5..1e6", "--type", "f16")
	wantRefusal(t, "bogus", "check", "log", "--type", "all,bogus")
	wantRefusal(t, "did you mean exp?", "check", "log", "expp")
	wantRefusal(t, `type "i32"`, "check", "exp", "--type", "i32")
	wantRefusal(t, "--type needs a value", "check", "exp", "--type", "")
	wantRefusal(t, `tier "best"`, "check", "exp", "--tier", "best")
	wantRefusal(t, "tpu", "check", "exp", "--device", "tpu")
	wantRefusal(t, "LO..HI", "check", "exp", "--range", "1")
	wantRefusal(t, "is empty", "check", "exp", "--range", "2..1")
	wantRefusal(t, "exp", "check", "exp", "--range", "1..2", "--range", "1..2")
	wantRefusal(t, "2^32", "check", "exp", "--type", "f64", "--exhaustive")
	wantRefusal(t, "exclude", "check", "exp", "--exhaustive", "--samples", "5")
	wantRefusal(t, "at least 1", "check", "exp", "--samples", "0")
	wantRefusal(t, "--max-ulp", "check", "exp", "--max-ulp", "nan")
}
