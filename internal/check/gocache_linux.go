package check

import (
	"context"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	sharedGoCache = "/run/redraft/go"
	fillTimeout   = 5 * time.Minute

	// fillScript compiles and vets those of the wanted packages that are standard, as go test would.
	fillScript = `export GOCACHE=` + sharedGoCache + `
		go mod init fill || exit
		echo 'package fill' >fill_test.go
		go list -e -f '{{if and .Standard (not .Error) (ne .Name "main")}}import _ "{{.ImportPath}}"{{end}}' $(cat wanted) >>fill_test.go
		go test $(cat flags) .`

	// linkScript starts a check's own cache as links to the shared one. The date keeps Go from
	// trimming them.
	linkScript = `export GOCACHE=/tmp/go-build
		{ cp -Rs ` + sharedGoCache + ` $GOCACHE; rm -f $GOCACHE/trim.txt; date +%s >$GOCACHE/trim.txt; } 2>/dev/null`
)

// standardName fits the standard library's public packages, and nothing that go list would take for
// an option or a pattern.
var standardName = regexp.MustCompile(`\A[a-z][a-z0-9]*(/[a-z0-9]+)*\z`)

// A goCache saves Go checks from compiling the standard library, which is most of their time.
//
// Only fillScript writes to it, in a sandbox that holds no draft. Checks read it through links and
// write to a cache of their own, so no draft can change what another one is built from.
type goCache struct {
	folder string
	// filling lets only one check fill the cache at a time.
	filling chan struct{}
	// tried has the packages, with their flags, that this process has filled in.
	tried sync.Map
}

// newGoCache returns nil if there is no place for a cache.
func newGoCache(cacheDir string) *goCache {
	if cacheDir == "" {
		return nil
	}
	return &goCache{folder: filepath.Join(cacheDir, "go-build"), filling: make(chan struct{}, 1)}
}

// prepare fills the cache with what request imports. A failure only makes the check slower.
func (c *goCache) prepare(ctx context.Context, s *setup, request Request) addition {
	packages := goImports(request.Files)
	if c == nil || packages == nil {
		return addition{}
	}
	folder, err := filepath.Abs(c.folder)
	if err != nil || os.MkdirAll(folder, 0o700) != nil {
		return addition{}
	}
	var flags string
	if strings.Contains(request.Command, " -race") {
		flags = "-race"
	}
	if len(c.untried(packages, flags)) > 0 {
		c.fill(ctx, s, folder, packages, flags)
	}
	return addition{options: []string{"--ro-bind-try", folder, sharedGoCache}, script: linkScript}
}

func (c *goCache) untried(packages []string, flags string) []string {
	return slices.DeleteFunc(slices.Clone(packages), func(name string) bool {
		_, tried := c.tried.Load(name + " " + flags)
		return tried
	})
}

func (c *goCache) fill(ctx context.Context, s *setup, cache string, packages []string, flags string) {
	select {
	case c.filling <- struct{}{}:
		defer func() { <-c.filling }()
	case <-ctx.Done():
		return
	}
	if packages = c.untried(packages, flags); len(packages) == 0 {
		return // An earlier check has filled in these packages.
	}
	folder, err := newScratch(Request{Files: map[string]string{"wanted": strings.Join(packages, "\n"), "flags": flags}})
	if err != nil {
		return
	}
	defer folder.remove()
	if _, err := s.run(ctx, fillScript, folder, addition{options: []string{"--bind", cache, sharedGoCache}}, fillTimeout); err != nil {
		return
	}
	for _, name := range packages {
		c.tried.Store(name+" "+flags, true)
	}
}

// goImports returns the imports of the Go files that may be standard packages, or nil if there is
// no Go file.
func goImports(files map[string]string) []string {
	var packages []string
	for name, content := range files {
		if filepath.Ext(name) != ".go" {
			continue
		}
		packages = append(packages, "testing")
		file, _ := parser.ParseFile(token.NewFileSet(), name, content, parser.ImportsOnly) // A broken draft yields some.
		for _, spec := range file.Imports {
			path := strings.Trim(spec.Path.Value, "\"`")
			if standardName.MatchString(path) && !strings.Contains(path, "internal") && !slices.Contains([]string{"all", "std", "cmd"}, path) {
				packages = append(packages, path)
			}
		}
	}
	slices.Sort(packages)
	return slices.Compact(packages)
}
