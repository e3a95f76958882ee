package engine

import (
	"context"

	"github.com/redraft/redraft/internal/model"
)

// Inspect completes [model.Model]. The engine never calls it.
func (modelFunc) Inspect(context.Context) (model.Inspection, error) { return model.Inspection{}, nil }
