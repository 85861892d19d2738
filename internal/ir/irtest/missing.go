package irtest

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// Missing skips a test for lack of a target or a tool. It fails instead if the
// comma-separated list in HALFULP_REQUIRE names it, so that a skip cannot pass for a run.
func Missing(t testing.TB, name string, why error) {
	t.Helper()
	if slices.Contains(strings.Split(os.Getenv("HALFULP_REQUIRE"), ","), name) {
		t.Fatalf("%s is required: %v", name, why)
	}
	t.Skipf("no %s: %v", name, why)
}
