package scripted

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"
)

// An Attachment is an image or a PDF that came with a call.
type Attachment struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// A content is what a message holds. A request may send it as a string or as a list of parts.
type content struct {
	text        string
	attachments []Attachment
}

// A part has the fields of OpenAI's parts and of Claude's blocks.
type part struct {
	Text  string `json:"text,omitempty"`
	Image struct {
		URL string `json:"url"`
	} `json:"image_url,omitzero"`
	File struct {
		URL string `json:"file_data"`
	} `json:"file,omitzero"`
	Source *Attachment `json:"source,omitempty"`
}

// UnmarshalJSON joins the texts of the parts, and decodes their attachments.
func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []part
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	for _, p := range parts {
		c.text += p.Text
		if mediaType, encoded, found := strings.Cut(cmp.Or(p.Image.URL, p.File.URL), ";base64,"); found {
			decoded, err := base64.StdEncoding.DecodeString(encoded)
			if err != nil {
				return err
			}
			p.Source = &Attachment{strings.TrimPrefix(mediaType, "data:"), decoded}
		}
		if p.Source != nil {
			c.attachments = append(c.attachments, *p.Source)
		}
	}
	return nil
}

// MarshalJSON writes a plain string unless there are attachments.
func (c content) MarshalJSON() ([]byte, error) {
	if len(c.attachments) == 0 {
		return json.Marshal(c.text)
	}
	parts := []part{{Text: c.text}}
	for _, attachment := range c.attachments {
		parts = append(parts, part{Source: &attachment})
	}
	return json.Marshal(parts)
}
