package server

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv"
)

func TestLargeBodiesTakeTurnsAndSmallOnesPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		finish, statuses := make(chan struct{}), make(chan int, maxUploads+2)
		handler := newAPI(nil, Options{}).limitUploads(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if r.ContentLength > smallBodyBytes {
				<-finish
			}
		}))
		post := func(size int) {
			w := httptest.NewRecorder()
			handler.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/", strings.NewReader(strings.Repeat("x", size))))
			statuses <- w.Code
		}
		for range maxUploads + 1 {
			go post(smallBodyBytes + 1)
		}
		synctest.Wait()
		post(smallBodyBytes)
		testenv.Same(t, <-statuses, http.StatusOK)
		testenv.Same(t, <-statuses, http.StatusServiceUnavailable)

		go post(smallBodyBytes + 1)
		time.Sleep(time.Second)
		close(finish)
		for range maxUploads + 1 {
			testenv.Same(t, <-statuses, http.StatusOK)
		}
	})
}
