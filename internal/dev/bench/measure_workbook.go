package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// workbook times `enqueue --rows` and `results --table`. No job is worked on, so the table has
// each row's own cells and state, and no output.
func workbook(ctx context.Context, b *bench, on backend) ([]row, error) {
	smallIn, smallOut, err := workbookCosts(ctx, b, on, smallBatch)
	if err != nil {
		return nil, err
	}
	in, out, err := workbookCosts(ctx, b, on, largeBatch)
	if err != nil {
		return nil, err
	}
	small, large := (smallIn.time + smallOut.time).Seconds(), (in.time + out.time).Seconds()
	return []row{
		newRow("100,000 rows against 10,000: time of a workbook in and out, with no job run", "%.2f times (%.1f against %.1f s)", large/small, large, small).
			against("12 times at most", large/small <= 12),
		newRow("100,000 rows: memory of a workbook in and out", "%.0f MB in, %.0f MB out", in.peakMB, out.peakMB).
			against("under 300 MB", max(in.peakMB, out.peakMB) < 300),
	}, nil
}

func workbookCosts(ctx context.Context, b *bench, on backend, count int) (in, out cost, err error) {
	r, err := b.newRig(ctx, on, script{})
	if err != nil {
		return in, out, err
	}
	defer r.close()
	if err := writeProducts(filepath.Join(r.dir, "in.xlsx"), count); err != nil {
		return in, out, err
	}
	if in, err = r.command(ctx, "enqueue", "Describe {{name}} for the shop.", "--rows", "in.xlsx"); err != nil {
		return in, out, err
	}
	batch, err := r.newestBatch(ctx)
	if err != nil {
		return in, out, err
	}
	if batch.Total != count {
		return in, out, fmt.Errorf("%d rows made %d jobs", count, batch.Total)
	}
	if out, err = r.command(ctx, "results", batch.ID, "--table", "out.xlsx"); err == nil {
		_, err = os.Stat(filepath.Join(r.dir, "out.xlsx"))
	}
	return in, out, err
}

func writeProducts(path string, count int) error {
	book := excelize.NewFile()
	defer book.Close()
	sheet, err := book.NewStreamWriter("Sheet1")
	if err != nil {
		return err
	}
	values := []any{"sku", "name", "price", "notes"}
	for n := 1; n <= count+1; n++ {
		if err := sheet.SetRow("A"+strconv.Itoa(n), values); err != nil {
			return err
		}
		values = []any{
			fmt.Sprintf("%07d", n), fmt.Sprint("Chair ", n), float64(n%9000) / 4,
			fmt.Sprintf("Solid oak with a woven seat, from lot %d. It comes assembled, and stacks up to four high.", n),
		}
	}
	if err := sheet.Flush(); err != nil {
		return err
	}
	return book.SaveAs(path)
}
