package check

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// dependencyFolders are the names under which package managers install into a project.
var dependencyFolders = []string{"node_modules", ".venv", "venv", "vendor"}

// dependencies maps a path in the project to the folder of the host that appears there.
type dependencies map[string]string

// findDependencies gives each folder of REDRAFT_SANDBOX_READ that has such a name its place in the request's
// project. One inside the project's own folder comes before one from elsewhere.
func findDependencies(read []string, request Request) dependencies {
	found := dependencies{}
	if request.Project == nil {
		return found
	}
	for _, listed := range read {
		folder, err := filepath.Abs(listed)
		if info, statErr := os.Stat(folder); err != nil || statErr != nil || !info.IsDir() || !slices.Contains(dependencyFolders, filepath.Base(folder)) {
			continue
		}
		place, own := placeOf(folder, request)
		if (own || found[place] == "") && request.isFree(place) {
			found[place] = folder
		}
	}
	return found
}

// placeOf returns where a folder belongs in a project. A host of a fleet has no checkout, so a folder from
// elsewhere goes by the longest end of its path that fits: /srv/deps/web/node_modules into web, if there is one.
func placeOf(folder string, request Request) (place string, own bool) {
	if relative, err := filepath.Rel(request.Project.Dir, folder); err == nil && filepath.IsLocal(relative) && relative != "." {
		return filepath.ToSlash(relative), true
	}
	for place = filepath.ToSlash(folder); strings.Contains(place, "/"); {
		if _, place, _ = strings.Cut(place, "/"); len(request.tree().Under(path.Dir(place)+"/")) > 0 {
			break
		}
	}
	return place, false
}

// isFree reports whether a folder at place would neither cover a file of the check nor lie under one.
func (r Request) isFree(place string) bool {
	if _, taken := r.tree().Find(place); taken || checkPlace(r.tree(), place) != nil {
		return false
	}
	for name := range r.Files {
		if name = filepath.ToSlash(filepath.Clean(name)); strings.HasPrefix(name+"/", place+"/") || strings.HasPrefix(place, name+"/") {
			return false
		}
	}
	return true
}

// activate returns the variables that make a virtual environment at the top of the project the check's Python.
// PYTHONPATH has the check's copy of the project found before an editable install, which points at the original.
func (d dependencies) activate(top, searchPath string) []string {
	for _, name := range []string{".venv", "venv"} {
		if folder := d[name]; folder != "" {
			const separator = string(os.PathListSeparator)
			return []string{
				"VIRTUAL_ENV=" + folder,
				"PATH=" + filepath.Join(folder, venvPrograms) + separator + searchPath,
				"PYTHONPATH=" + top + separator + filepath.Join(top, "src"),
			}
		}
	}
	return nil
}

// link puts the folders in their places for a check that sees the host's files.
func (d dependencies) link(top string) error {
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer root.Close()
	for place, folder := range d {
		if err := root.MkdirAll(path.Dir(place), 0o755); err != nil {
			return err
		}
		if err := root.Symlink(folder, place); err != nil {
			return err
		}
	}
	return nil
}
