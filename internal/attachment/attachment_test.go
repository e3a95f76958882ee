package attachment

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color/palette"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

const wholePDF = "%PDF-1.4\n1 0 obj <</Type /Pages>> endobj 2 0 obj <</Type /Page>> endobj\ntrailer <</Root 1 0 R>>\n%%EOF\n"

// samples returns a valid file of each media type.
func samples(t *testing.T) map[string][]byte {
	t.Helper()
	picture := image.NewPaletted(image.Rect(0, 0, 40, 30), palette.Plan9)
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix)
	var asPNG, asJPEG, asGIF bytes.Buffer
	asWebP, err := base64.StdEncoding.DecodeString("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==")
	animation := &gif.GIF{Image: []*image.Paletted{picture, picture, picture}, Delay: make([]int, 3)}
	for _, err := range []error{err, png.Encode(&asPNG, picture), jpeg.Encode(&asJPEG, picture, nil), gif.EncodeAll(&asGIF, animation)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return map[string][]byte{
		"image/png": asPNG.Bytes(), "image/jpeg": asJPEG.Bytes(), "image/gif": asGIF.Bytes(), "image/webp": asWebP, pdfType: []byte(wholePDF),
	}
}

func TestTheContentDecidesAndMustBeWhole(t *testing.T) {
	for mediaType, data := range samples(t) {
		got, err := Read("file.txt", bytes.NewReader(data))
		if err != nil || got.MediaType != mediaType || !bytes.Equal(got.Data, data) {
			t.Errorf("%s was read as %s, with the error %v", mediaType, got.MediaType, err)
		}
		if _, err := Read("cut", bytes.NewReader(data[:len(data)*3/4])); err == nil || !strings.Contains(err.Error(), "copy or save it again") {
			t.Errorf("three quarters of %s gave %v", mediaType, err)
		}
	}
}

func TestAProgressiveJPEGMustReachItsOwnEnd(t *testing.T) {
	const gradient = "/9j/4AAQSkZJRgABAQAAAQABAAD/2wBDABALDA4MChAODQ4SERATGCgaGBYWGDEjJR0oOjM9PDkzODdASFxOQERXRTc4UG1RV19iZ2hnPk1xeXBkeFxlZ2P/" +
		"wgALCAAIAAgBAREA/8QAFAABAAAAAAAAAAAAAAAAAAAAAf/aAAgBAQAAAAE//8QAFhAAAwAAAAAAAAAAAAAAAAAAAAEE/9oACAEBAAEFAlGf/8QAFRABAQAA" +
		"AAAAAAAAAAAAAAAAADH/2gAIAQEABj8Cj//EABQQAQAAAAAAAAAAAAAAAAAAAAD/2gAIAQEAAT8hT//aAAgBAQAAABD/AP/EABYQAAMAAAAAAAAAAAAAAAAA" +
		"AAAB8P/aAAgBAQABPxCyP//Z"
	plain, err := base64.StdEncoding.DecodeString(gradient)
	if err != nil {
		t.Fatal(err)
	}
	const thumbnail = "\xff\xe1\x00\x06\xff\xd8\xff\xd9"
	photo := string(plain[:2]) + thumbnail + string(plain[2:])
	if _, err := Read("a", strings.NewReader(photo+"a phone's video")); err != nil {
		t.Error(err)
	}
	for size := range len(photo) {
		if _, err := Read("a", strings.NewReader(photo[:size])); err == nil {
			t.Errorf("the first %d of %d bytes passed", size, len(photo))
		}
	}
}

func grayPNG(t *testing.T, width, height int) string {
	t.Helper()
	var encoded strings.Builder
	if err := png.Encode(&encoded, image.NewGray(image.Rect(0, 0, width, height))); err != nil {
		t.Fatal(err)
	}
	return encoded.String()
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	const animated = "RIFF\x16\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x01\x00\x00"
	for want, content := range map[string]string{
		"is empty":            "",
		"HEIC":                "\x00\x00\x00\x18ftypheic",
		"TIFF":                "II*\x00\x08",
		"BMP":                 "BM\x3a\x00\x00\x00\x00\x00\x00\x00",
		"SVG":                 `<?xml version="1.0"?><svg/>`,
		"export it as PDF":    "PK\x03\x04",
		"context_files":       "BMW, a note",
		"encrypted":           strings.Replace(wholePDF, "/Root", "/Encrypt 9 0 R /Root", 1),
		"animated":            animated,
		"8001 by 1 pixels":    grayPNG(t, maxSide+1, 1),
		"6000 by 6000 pixels": "GIF89a\x70\x17\x70\x17\x00\x00\x00",
	} {
		if _, err := Read("a.png", strings.NewReader(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnEndlessFileIsRefused(t *testing.T) {
	for want, start := range map[string]string{"over 10 MB": grayPNG(t, 1, 1), "over 20 MB": wholePDF} {
		endless := io.MultiReader(strings.NewReader(start), rand.NewChaCha8([32]byte{}))
		if _, err := Read("a", endless); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTokensFollowAreaAndPages(t *testing.T) {
	for want, content := range map[int]string{85: grayPNG(t, 1, 1), 200: grayPNG(t, 500, 300), 2000: wholePDF} {
		if a, err := Read("a", strings.NewReader(content)); err != nil || a.Tokens() != want {
			t.Errorf("got %d tokens and %v, want %d", a.Tokens(), err, want)
		}
	}
}
