#!/bin/sh
# Prints the licences of all that is compiled into Redraft for GOOS and GOARCH. "make dist" puts them
# in each archive. They come from the module cache, so they follow go.mod.
set -eu
cd "$(dirname "$0")/.."
export CGO_ENABLED=0 LC_ALL=C

heading() { printf '\n\n======== %s ========\n\n' "$1"; }

# A module may bundle others' code, whose licence then lies deeper in it.
licences_in() {
	(cd "$1" && find . -type f ! -name '*.go' ! -path '*/testdata/*' \
		\( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'copyright*' -o -iname 'notice*' \)) | sort
}

modules=$(go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/...)

echo "Redraft's programs include the following software, under these terms."

heading "Go $(go env GOVERSION)"
cat "$(go env GOROOT)/LICENSE" 2>/dev/null ||
	echo 'The terms are those of golang.org/x/sys, below.' # Some distributions move the file.

printf '%s\n' "$modules" | sort -u | while read -r module version folder; do
	files=$(licences_in "$folder")
	if [ -z "$files" ]; then
		echo "notices.sh: $module has no licence file" >&2
		exit 1
	fi
	printf '%s\n' "$files" | while read -r file; do
		heading "$module $version: ${file#./}"
		cat "$folder/$file"
	done
done
