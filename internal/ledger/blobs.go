package ledger

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/internal/tree"
)

// A blob is stored in pieces, so that no read or write holds up the store's other users. Its last piece
// is the first that is not full, and may be empty.
const (
	pieceBytes    = 64 << 10
	piecesPerRead = 32
)

func pieceKey(batch, hash string, n int) store.Key {
	return store.Key{Space: batch, Name: "blob/" + hash + "/" + strconv.Itoa(n)}
}

// putPieces writes a blob's first piece last, so a blob that has that one is whole.
func putPieces(batch, hash string, content []byte, put func(key store.Key, piece []byte) error) error {
	for n := len(content) / pieceBytes; n >= 0; n-- {
		if err := put(pieceKey(batch, hash, n), content[n*pieceBytes:min((n+1)*pieceBytes, len(content))]); err != nil {
			return err
		}
	}
	return nil
}

// Blobs reads the contents of a batch's files. One that is missing or does not fit its hash is [ErrDamaged].
func (l *Ledger) Blobs(batch string) tree.Blobs {
	return func(ctx context.Context, hashes []string, each func(hash string, content []byte) error) error {
		for group := range slices.Chunk(hashes, piecesPerRead) {
			keys := make([]store.Key, len(group))
			for i, hash := range group {
				keys[i] = pieceKey(batch, hash, 0)
			}
			snapshot, err := l.store.Get(ctx, store.Query{Records: keys})
			if err != nil {
				return err
			}
			for i, hash := range group {
				content, err := l.completeBlob(ctx, batch, hash, snapshot.Records[i].Value)
				if err != nil {
					return err
				}
				if err := each(hash, content); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

// completeBlob reads what follows a blob's first piece, and verifies the whole.
func (l *Ledger) completeBlob(ctx context.Context, batch, hash string, first []byte) ([]byte, error) {
	pieces, size := [][]byte{first}, len(first)
	for next := 1; size == next*pieceBytes; next += piecesPerRead {
		keys := make([]store.Key, piecesPerRead)
		for i := range keys {
			keys[i] = pieceKey(batch, hash, next+i)
		}
		snapshot, err := l.store.Get(ctx, store.Query{Records: keys})
		if err != nil {
			return nil, err
		}
		for _, piece := range snapshot.Records {
			pieces, size = append(pieces, piece.Value), size+len(piece.Value)
		}
	}
	content := bytes.Join(pieces, nil)
	if tree.Hash(content) != hash {
		return nil, fmt.Errorf("%w: blob %s of %s is missing or altered", ErrDamaged, hash, batch)
	}
	return content, nil
}
