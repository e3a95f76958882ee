package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/redraft/redraft/tasks"
)

// Whether the tasks of a workload go to the reviewer.
const (
	reviewed   = true
	unreviewed = false
)

var taskNumber = regexp.MustCompile(`Product (\d+):`)

// taskText is some 300 bytes, on one line.
func taskText(n int) string {
	from := n % (len(prose) - 250)
	return fmt.Sprintf("Product %d: write a description from these notes: %s.", n, prose[from:from+250])
}

func specs(count int, review bool) []tasks.Spec {
	list := make([]tasks.Spec, count)
	for n := range list {
		list[n] = tasks.Spec{Task: taskText(n), Review: &review}
	}
	return list
}

func batchOf(count int, review bool) tasks.Submission {
	return tasks.Submission{Tasks: specs(count, review)}
}

// taskFile writes a task a line, and returns the file's path.
func (r *rig) taskFile(count int) (string, error) {
	file, err := os.Create(filepath.Join(r.dir, "tasks.txt"))
	if err != nil {
		return "", err
	}
	lines := bufio.NewWriter(file)
	for n := range count {
		fmt.Fprintln(lines, taskText(n))
	}
	return file.Name(), errors.Join(lines.Flush(), file.Close())
}
