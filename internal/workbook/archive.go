package workbook

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

const (
	maxUnpackedBytes = 512 << 20
	maxStringsBytes  = 128 << 20
	maxIndexBytes    = 32 << 20 // For a part that lists sheets, links or styles.

	zipMagic = "PK\x03\x04"
	// Both .xls files and encrypted workbooks are compound files.
	compoundMagic = "\xd0\xcf\x11\xe0"

	saveAs = "save it as .xlsx or CSV and give that file"
)

// HasSignature reports whether a file that starts with head is one for [Open] to read or to refuse.
func HasSignature(head []byte) bool {
	return bytes.HasPrefix(head, []byte(zipMagic)) || bytes.HasPrefix(head, []byte(compoundMagic))
}

// An archive holds a workbook's parts by their names in lower case.
type archive map[string]*zip.File

// openArchive can trust the sizes in the headers, because [zip] fails a part that outgrows its own.
func openArchive(data io.ReaderAt, size int64) (archive, error) {
	head := make([]byte, len(compoundMagic))
	if _, err := data.ReadAt(head, 0); err == nil && string(head) == compoundMagic {
		return nil, errors.New("is locked with a password, or is in the old .xls format; save a copy as .xlsx without a password, or as CSV")
	}
	reader, err := zip.NewReader(data, size)
	if err != nil {
		return nil, damaged(err)
	}
	files, room := archive{}, uint64(maxUnpackedBytes)
	for _, file := range reader.File {
		if file.UncompressedSize64 > room {
			return nil, tooLarge("unpacks to", maxUnpackedBytes)
		}
		room -= file.UncompressedSize64
		files[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
	}
	return files, nil
}

func damaged(cause error) error {
	return fmt.Errorf("is damaged (%w); open it in Excel and save it again, or fetch a new copy", cause)
}

func tooLarge(what string, limit uint64) error {
	return fmt.Errorf("%s more than %d MiB, the limit for a workbook; split it, or save the sheet as CSV", what, limit>>20)
}

// mainPart names the part that lists the sheets, and refuses the other formats that are zip files.
func (a archive) mainPart() (string, error) {
	switch {
	case a["mimetype"] != nil && a["content.xml"] != nil:
		return "", errors.New("is an OpenDocument file, such as .ods; " + saveAs)
	case a["index/document.iwa"] != nil:
		return "", errors.New("is an Apple Numbers file; " + saveAs)
	case a["xl/workbook.bin"] != nil:
		return "", errors.New("is a binary workbook (.xlsb); " + saveAs)
	case a["word/document.xml"] != nil, a["ppt/presentation.xml"] != nil:
		return "", errors.New("is a formatted document, not a workbook; save it as plain text or CSV")
	case a["_rels/.rels"] == nil && a["[content_types].xml"] == nil:
		return "", errors.New("is an archive, not a workbook; unpack it first")
	}
	all, err := a.links("")
	return all.first("officeDocument"), err
}

func (a archive) open(part string, limit uint64) (io.ReadCloser, error) {
	file := a[part]
	switch {
	case file == nil:
		return nil, damaged(fmt.Errorf("the part %.80q is missing", part))
	case file.UncompressedSize64 > limit:
		return nil, tooLarge(fmt.Sprintf("has a part, %.80q, that unpacks to", part), limit)
	}
	content, err := file.Open()
	if err != nil {
		return nil, damaged(err)
	}
	return content, nil
}

// A link leads from one part to another. The format calls it a relationship.
type link struct{ id, kind, part string }

type links []link

// links lists what a part refers to, or the archive itself if from is "".
func (a archive) links(from string) (all links, err error) {
	dir, name := path.Split(from)
	err = a.eachElement(dir+"_rels/"+name+".rels", func(_ string, e xml.StartElement) {
		if e.Name.Local != "Relationship" {
			return
		}
		target, absolute := strings.CutPrefix(strings.ToLower(attribute(e, "Target")), "/")
		if !absolute {
			target = path.Join(dir, target)
		}
		all = append(all, link{attribute(e, "Id"), path.Base(attribute(e, "Type")), target})
	})
	return all, err
}

// first returns the first part of a kind, or "".
func (all links) first(kind string) string {
	for _, l := range all {
		if l.kind == kind {
			return l.part
		}
	}
	return ""
}
