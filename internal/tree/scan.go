package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/redraft/redraft/internal/fault"
)

// Scan reads a folder, without what Git ignores and without private paths. A folder that does not exist is
// empty. Unless put is nil, Scan calls it once for each distinct blob, and returns its error unchanged.
//
// As in Git, a file's mode says only whether it is executable.
func Scan(dir string, put func(hash string, content []byte) error) (*Tree, error) {
	return ScanOnly(dir, func(string) bool { return true }, put)
}

// ScanOnly is [Scan] for the paths that keep accepts. The others are neither read nor counted.
func ScanOnly(dir string, keep func(path string) bool, put func(hash string, content []byte) error) (*Tree, error) {
	entries, err := survey(dir, keep)
	if err != nil {
		return nil, unusable(dir, err)
	}
	t := &Tree{}
	if len(entries) > 0 {
		if t.Entries, err = readBlobs(dir, entries, put); err != nil {
			return nil, err
		}
	}
	t.ID = Hash(t.Encode())
	return t, nil
}

func unusable(dir string, err error) error { return fault.Invalidf("workspace %s: %w", dir, err) }

// survey lists the entries, without their hashes, and checks all that can be known before any is read.
func survey(dir string, keep func(path string) bool) ([]Entry, error) {
	var entries []Entry
	err := walk(dir, func(name string, file fs.DirEntry) error {
		if !keep(name) {
			return nil
		}
		info, err := file.Info()
		if err != nil {
			return err
		}
		if entries = append(entries, Entry{Path: name, Mode: modeOf(info), Size: info.Size()}); len(entries) > maxFiles {
			return tooManyFiles(entries)
		}
		return nil
	})
	if err == nil {
		err = checkSize(entries)
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries, checkNames(entries)
}

func modeOf(info fs.FileInfo) fs.FileMode {
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		return fs.ModeSymlink | 0o777
	case info.Mode()&0o100 != 0:
		return 0o755
	}
	return 0o644
}

// checkNames refuses paths that could not be stored, or unpacked on every host.
func checkNames(entries []Entry) error {
	seen := make(map[string]string, len(entries))
	for _, entry := range entries {
		if !utf8.ValidString(entry.Path) {
			return fmt.Errorf("the name %q is not UTF-8; rename the file, or add it to .gitignore", entry.Path)
		}
		folded := strings.ToLower(entry.Path)
		if twin, found := seen[folded]; found {
			return fmt.Errorf("%q and %q differ only in case, so they would be one file on macOS or Windows; "+
				"rename one, or add it to .gitignore", twin, entry.Path)
		}
		seen[folded] = entry.Path
	}
	return nil
}

// readBlobs completes the entries, and drops those whose files have vanished.
func readBlobs(dir string, entries []Entry, put func(hash string, content []byte) error) ([]Entry, error) {
	root, err := os.OpenRoot(dir) // A file that has become a link meanwhile cannot lead outside.
	if err != nil {
		return nil, unusable(dir, err)
	}
	defer root.Close()
	read, seen := entries[:0], map[string]bool{}
	for _, entry := range entries {
		content, err := readBlob(root, entry)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, unusable(dir, err)
		}
		entry.Size, entry.Hash = int64(len(content)), Hash(content)
		if put != nil && !seen[entry.Hash] {
			if err := put(entry.Hash, content); err != nil {
				return nil, err
			}
		}
		read, seen[entry.Hash] = append(read, entry), true
	}
	return read, nil
}

func readBlob(root *os.Root, entry Entry) ([]byte, error) {
	if !entry.IsLink() {
		return root.ReadFile(entry.Path)
	}
	target, err := root.Readlink(entry.Path)
	return []byte(target), err
}
