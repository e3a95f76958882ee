package attachment

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"

	"golang.org/x/image/webp"
)

const (
	// maxSide is the longest side that Claude takes, and maxPixels bounds the memory that decoding needs.
	maxSide   = 8000
	maxPixels = 25e6
)

// An imageFormat is one that every provider takes.
type imageFormat struct {
	name   string
	config func(io.Reader) (image.Config, error)
	// check finds an image that is broken or cut short.
	check func(data []byte) error
}

// imageFormats are by media type.
var imageFormats = map[string]imageFormat{
	"image/png":  {"PNG", png.DecodeConfig, decodes(png.Decode)},
	"image/jpeg": {"JPEG", jpeg.DecodeConfig, checkJPEG},
	"image/webp": {"WebP", webp.DecodeConfig, decodes(webp.Decode)},
	"image/gif":  {"GIF", gif.DecodeConfig, checkGIF},
}

// validate checks the image, once its header has shown that it fits in memory.
func (f imageFormat) validate(data []byte) error {
	if len(data) > maxImageBytes {
		return fmt.Errorf("is over %g MB, the limit for an image; scale it down, or save it as JPEG", maxImageBytes/1e6)
	}
	size, err := f.config(bytes.NewReader(data))
	switch {
	case err != nil:
	case max(size.Width, size.Height) > maxSide || size.Width*size.Height > maxPixels:
		return fmt.Errorf("is %d by %d pixels, and the limits are %d a side and %g megapixels; scale it down",
			size.Width, size.Height, maxSide, maxPixels/1e6)
	case f.name == "WebP" && isAnimatedWebP(data):
		return errors.New("is an animated WebP image; save one frame as JPEG or PNG")
	default:
		err = f.check(data)
	}
	if err != nil {
		return fmt.Errorf("is a broken %s image (%w); copy or save it again", f.name, err)
	}
	return nil
}

func isAnimatedWebP(data []byte) bool {
	const flagsAt, animation = 20, 1 << 1
	return len(data) > flagsAt && string(data[12:16]) == "VP8X" && data[flagsAt]&animation != 0
}

func decodes(decode func(io.Reader) (image.Image, error)) func([]byte) error {
	return func(data []byte) error {
		_, err := decode(bytes.NewReader(data))
		return err
	}
}

// checkGIF looks for the trailer too, since decoding stops after the first frame.
func checkGIF(data []byte) error {
	if !bytes.HasSuffix(bytes.TrimRight(data, "\x00\r\n "), []byte("\x00;")) {
		return io.ErrUnexpectedEOF
	}
	return decodes(gif.Decode)(data)
}

// tokens follows the area, up to the size to which providers scale an image down.
func (f imageFormat) tokens(data []byte) int {
	const pixelsPerToken, least, most = 750, 85, 1600
	size, _ := f.config(bytes.NewReader(data)) // The image is valid.
	return min(max(size.Width*size.Height/pixelsPerToken, least), most)
}
