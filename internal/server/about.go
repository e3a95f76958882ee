package server

import (
	_ "embed"
	"encoding/json"
	"net/http"
	"sync"

	"go.yaml.in/yaml/v3"
)

type health struct {
	Status string `json:"status"`
}

// health does not ask the store. A process sits out an outage with paid replies in hand, and a probe
// that had it restarted would lose them.
func (*api) health(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, http.StatusOK, health{"ok"})
}

func (a *api) metrics(w http.ResponseWriter, r *http.Request) error {
	a.client.Metrics().ServeHTTP(w, r)
	return nil
}

//go:embed openapi.yaml
var openAPIYAML []byte

var openAPI = sync.OnceValues(func() (json.RawMessage, error) {
	var document any
	if err := yaml.Unmarshal(openAPIYAML, &document); err != nil {
		return nil, err
	}
	return jsonLine(document)
})

func (*api) describe(w http.ResponseWriter, _ *http.Request) error {
	document, err := openAPI()
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, document)
}
