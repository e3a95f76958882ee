package server

import (
	"fmt"
	"html"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/server/servertest"
)

// Only a real browser can show that the cookie survives the redirect when the visit began elsewhere.
func TestTheLinkWorksFromAnotherSite(t *testing.T) {
	t.Parallel()
	chromium := testenv.Need(t, "chromium")
	s := start(t, servertest.New(t, ""))
	id := s.submit(mixedFile)
	elsewhere := listen(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><a href="%s">in</a><script>document.links[0].click()</script>`,
			html.EscapeString(SignInLink(s.address, token)))
	}))

	// To a browser, localhost and 127.0.0.1 are different sites.
	browser := exec.CommandContext(t.Context(), chromium, "--headless", "--no-sandbox", "--disable-gpu",
		"--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
		"--no-proxy-server", "--user-data-dir="+t.TempDir(), "--virtual-time-budget=2000", "--dump-dom",
		fmt.Sprintf("http://localhost:%d/", elsewhere.address.(*net.TCPAddr).Port))
	browser.Env = []string{"HOME=" + t.TempDir(), "PATH=/usr/bin:/bin"}
	page, err := browser.Output()
	testenv.Must(t, err)
	if !strings.Contains(string(page), "/batches/"+id) {
		t.Errorf("the browser did not land on the list of batches:\n%s", page)
	}
}
