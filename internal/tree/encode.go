package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// Hash names a blob.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// Encode returns the stored form, which is a blob whose hash is the tree's ID.
func (t *Tree) Encode() []byte {
	encoded, _ := json.Marshal(append([]Entry{}, t.Under("")...)) // Entries always marshal.
	return encoded
}

// Decode reverses [Tree.Encode].
func Decode(encoded []byte) (*Tree, error) {
	t := &Tree{ID: Hash(encoded)}
	if err := json.Unmarshal(encoded, &t.Entries); err != nil {
		return nil, err
	}
	return t, nil
}
