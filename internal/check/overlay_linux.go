package check

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// overlayTrial does what an overlay gets wrong on kernels whose tmpfs has no extended attributes for users.
const overlayTrial = `rm -r folder && mkdir folder && test ! -e folder/file`

// addProject puts the request's project under its files: as an overlay, which costs the same for a project of any
// size, or else as a copy.
func (b *bubblewrap) addProject(ctx context.Context, s *setup, request Request, folder scratch, extra *addition) error {
	if request.unpacked != "" && b.canOverlay(ctx, s) {
		extra.lower = request.unpacked
	} else if err := request.copyProject(ctx, folder); err != nil {
		return err
	}
	offered := findDependencies(b.config.Read, request)
	for _, place := range slices.Sorted(maps.Keys(offered)) {
		extra.options = append(extra.options, "--ro-bind", offered[place], path.Join(workFolder, place))
	}
	extra.environment = append(extra.environment, offered.activate(workFolder, s.searchPath)...)
	return nil
}

// canOverlay tries an overlay once, on the file system that holds the trees.
func (b *bubblewrap) canOverlay(ctx context.Context, s *setup) bool {
	b.overlayOnce.Do(func() {
		b.overlays = strings.Contains(s.help, "--tmp-overlay") && b.tryOverlay(context.WithoutCancel(ctx), s)
	})
	return b.overlays
}

func (b *bubblewrap) tryOverlay(ctx context.Context, s *setup) bool {
	lower, err := os.MkdirTemp(string(b.projects), "trial-")
	if err != nil {
		return false
	}
	defer os.RemoveAll(lower)
	folder, err := newScratch(Request{})
	if err != nil {
		return false
	}
	defer folder.remove()
	if writeFile(filepath.Join(lower, "folder", "file"), "") != nil {
		return false
	}
	result, err := s.run(ctx, overlayTrial, folder, addition{lower: lower}, time.Minute)
	return err == nil && result.Passed
}

// workOptions makes the check's folder. Writes go to memory, and end with the check.
func (s *setup) workOptions(folder scratch, lower string) []string {
	if lower == "" {
		return append(s.tmpfs(workFolder), "--ro-bind", folder.files(), inputFolder)
	}
	return []string{"--overlay-src", lower, "--overlay-src", folder.files(), "--tmp-overlay", workFolder}
}
