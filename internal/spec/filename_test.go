package spec

import "testing"

func TestOnlyWindowsRefusesWhatOnlyWindowsCannotWrite(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"Go: a tour.md", "What is Go?.md", `5" vase.txt`, "NUL", "a/com1.txt", "Acme Inc./a", "a /b"} {
		if there, elsewhere := nameProblem(name, true), nameProblem(name, false); there == "" || elsewhere != "" {
			t.Errorf("%q: got %q on Windows and %q elsewhere", name, there, elsewhere)
		}
	}
}
