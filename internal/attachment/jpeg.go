package attachment

import (
	"bytes"
	"encoding/binary"
	"image/jpeg"
	"io"
)

// The JPEG markers that matter here. Each follows a byte of 0xff.
const (
	progressiveFrame          = 0xc2
	firstRestart, lastRestart = 0xd0, 0xd7
	endOfImage                = 0xd9
)

// checkJPEG decodes a JPEG, unless it is progressive. That would take up to 15 bytes a pixel, so its structure
// alone has to show that it is whole.
func checkJPEG(data []byte) error {
	progressive, err := walkJPEG(data)
	if err == nil && !progressive {
		_, err = jpeg.Decode(bytes.NewReader(data))
	}
	return err
}

// walkJPEG follows a JPEG's segments to its end.
func walkJPEG(data []byte) (progressive bool, _ error) {
	for at := 2; at+1 < len(data); {
		switch marker := data[at+1]; {
		case data[at] != 0xff, marker == 0, marker == 0xff, marker >= firstRestart && marker <= lastRestart:
			at++ // These are part of a scan, or padding.
		case marker == endOfImage:
			return progressive, nil
		case at+4 > len(data):
			return progressive, io.ErrUnexpectedEOF
		default:
			progressive = progressive || marker == progressiveFrame
			at += 2 + int(binary.BigEndian.Uint16(data[at+2:]))
		}
	}
	return progressive, io.ErrUnexpectedEOF
}
