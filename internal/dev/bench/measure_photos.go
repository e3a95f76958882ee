package main

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// photos is the memory that each process needs for a sheet with a photo in every row.
func photos(ctx context.Context, b *bench, on backend) ([]row, error) {
	const count, mostMB = 1000, 300
	var seen atomic.Int64
	r, err := b.newRig(ctx, on, script{attachments: &seen})
	if err != nil {
		return nil, err
	}
	defer r.close()
	file, sheet, err := r.writePhotos(count)
	if err != nil {
		return nil, err
	}
	// In local mode, one process submits and does all the work. On Redis it submits and waits for a fleet.
	var fleet []*process
	roles := []string{"worker", "reviewer"}
	if on == onRedis {
		if fleet, err = r.serve(ctx, defaultSlots, roles...); err != nil {
			return nil, err
		}
	}
	took, err := r.command(ctx, "run", "-f", file, "--rows", sheet)
	if err != nil {
		return nil, err
	}
	if seen.Load() != 2*count {
		return nil, fmt.Errorf("the models were shown %d photos, and not %d", seen.Load(), 2*count)
	}
	result, peak := newRow("1,000 photos of 2 MB, drafted and reviewed", "%.0f s; `run` %.0f MB", took.time.Seconds(), took.peakMB), took.peakMB
	for i, p := range fleet {
		used, err := p.peakMB()
		if err != nil {
			return nil, err
		}
		result.figure, peak = result.figure+fmt.Sprintf(", `%s` %.0f MB", roles[i], used), max(peak, used)
	}
	return []row{result.against("under 300 MB a process", peak < mostMB)}, nil
}

// writePhotos writes photos that all differ, a sheet that names them, and a task file. They are uncompressed
// PNG files of noise, which are quick to make and to decode.
func (r *rig) writePhotos(count int) (file, sheet string, _ error) {
	picture, noise := image.NewGray(image.Rect(0, 0, 1600, 1250)), rand.NewChaCha8([32]byte{})
	encoder := png.Encoder{CompressionLevel: png.NoCompression}
	names := []string{"photo"}
	var encoded bytes.Buffer
	for n := range count {
		_, _ = noise.Read(picture.Pix) // It never fails.
		encoded.Reset()
		if err := encoder.Encode(&encoded, picture); err != nil {
			return "", "", err
		}
		names = append(names, fmt.Sprintf("%d.png", n))
		if err := os.WriteFile(filepath.Join(r.dir, names[n+1]), encoded.Bytes(), 0o600); err != nil {
			return "", "", err
		}
	}
	file, sheet = filepath.Join(r.dir, "photos.yaml"), filepath.Join(r.dir, "photos.csv")
	if err := os.WriteFile(file, []byte(`tasks: [{task: "Describe {{photo}}.", attachments: ["{{photo}}"]}]`), 0o600); err != nil {
		return "", "", err
	}
	return file, sheet, os.WriteFile(sheet, []byte(strings.Join(names, "\n")), 0o600)
}
