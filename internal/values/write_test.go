package values

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/halfulp/halfulp/internal/dtype"
	"github.com/halfulp/halfulp/internal/wholefile"
)

func list(t *testing.T, text string, typ dtype.Type) Array {
	t.Helper()
	a, err := Read(text, typ, nil)
	must(t, err)
	return a
}

func TestTextLayout(t *testing.T) {
	for _, tt := range []struct {
		file, list string
		notation   Notation
		want       string
	}{
		{"out", "0.1,-inf", Decimal, "0.1\n-inf\n"},
		{"out.txt", "1,2;3,0.5", Hex, "0x1p+0 0x1p+1\n0x1.8p+1 0x1p-1\n"},
		{"out.csv", "1,2;3,4", Decimal, "1,2\n3,4\n"},
		{"out.tsv", "1,2;", Decimal, "1\t2\n"},
	} {
		path := filepath.Join(t.TempDir(), tt.file)
		must(t, WriteFile(path, list(t, tt.list, dtype.BF16), tt.notation))
		expect(t, tt.file, string(fileContent(t, path)), tt.want)
	}
}

func TestFilesReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, typ := range []dtype.Type{dtype.Bool, dtype.I64, dtype.F16, dtype.F64} {
		a := Array{dtype.Make(typ, 20_000), []int{10_000, 2}}
		for i := range a.Data.Len {
			a.Data.SetBits(i, random.Uint64())
			if typ == dtype.Bool {
				a.Data.SetBits(i, random.Uint64N(2))
			}
		}
		for file, notation := range map[string]Notation{"a.npy": Decimal, "a.csv": Decimal, "a.tsv": Hex, "a.txt": Decimal} {
			path := filepath.Join(t.TempDir(), file)
			must(t, WriteFile(path, a, notation))
			back := list(t, "@"+path, typ)
			if !slices.Equal(back.Shape, a.Shape) {
				t.Fatalf("%v %s: shape %v", typ, file, back.Shape)
			}
			for i := range a.Data.Len {
				if !typ.Same(back.Data.Bits(i), a.Data.Bits(i)) {
					t.Fatalf("%v %s: element %d is %#x, want %#x", typ, file, i, back.Data.Bits(i), a.Data.Bits(i))
				}
			}
		}
	}
}

func TestFailedWriteChangesNothing(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "old.npy")
	must(t, os.WriteFile(path, []byte("old"), 0o600))

	a := list(t, "1", dtype.BF16)
	expect(t, "bf16", outcome(a, WriteFile(path, a, Decimal)), "!old.npy: .npy has no bf16 type")
	expect(t, "npz", outcome(a, WriteFile(filepath.Join(dir, "a.npz"), a, Decimal)), "!.npz files cannot be written")
	expect(t, "no folder", outcome(a, WriteFile(filepath.Join(dir, "absent", "a"), a, Decimal)), "!absent")
	expect(t, "folder", outcome(a, WriteFile(dir, a, Decimal)), "!"+dir)
	for _, path := range []string{path, filepath.Join(dir, "new")} {
		expect(t, "midway", outcome(a, wholefile.Write(path, func(w io.Writer) error {
			must(t, WriteText(w, a, Decimal))
			return errors.New("disk full")
		})), "!disk full")
	}

	entries, err := os.ReadDir(dir)
	must(t, err)
	if content := fileContent(t, path); len(entries) != 1 || string(content) != "old" {
		t.Errorf("the folder holds %v, and the old file %q", entries, content)
	}
}

func TestWriteKeepsLinkAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix links and permissions")
	}
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	must(t, os.WriteFile(target, []byte("old"), 0o600))
	must(t, os.Symlink("target", link))
	must(t, WriteFile(link, list(t, "1", dtype.F32), Decimal))

	info, err := os.Stat(target)
	must(t, err)
	if content := fileContent(t, target); string(content) != "1\n" || info.Mode().Perm() != 0o600 {
		t.Errorf("the target holds %q, with mode %v", content, info.Mode())
	}
}
