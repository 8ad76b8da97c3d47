package state

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"
)

// maxHeader is how much of a file's start is searched for its version.
const maxHeader = 256

// Lines is an append-only file of lines, of which the first gives the format's version. When it is full it replaces
// its one older generation, Path+".1", so the two never hold much more than twice Limit.
type Lines struct {
	Path    string
	Version int
	Limit   int64 // in bytes
}

func (l Lines) older() string { return l.Path + ".1" }

// Append adds one line, which must not contain a newline. A file of a later release is left untouched.
func (l Lines) Append(line []byte) (err error) {
	defer explainFullDisk(l.Path, &err)
	lock, err := Acquire(l.Path + ".lock")
	if err != nil {
		return err
	}
	defer lock.Release()
	if err := l.makeRoom(); err != nil {
		return err
	}
	file, err := os.OpenFile(l.Path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	if endsMidLine(file) {
		line = append([]byte("\n"), line...)
	}
	_, err = fmt.Fprintf(file, "%s\n", line)
	return errors.Join(err, file.Close())
}

// makeRoom leaves a file of this version that is not full.
func (l Lines) makeRoom() error {
	info, err := os.Stat(l.Path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return l.create()
	}
	if err != nil {
		return err
	}
	if err := l.checkVersion(l.Path); err != nil || info.Size() < l.Limit {
		return err
	}
	if err := l.checkVersion(l.older()); errors.Is(err, ErrNewer) {
		return err
	}
	if err := os.Rename(l.Path, l.older()); err != nil {
		return err
	}
	return l.create()
}

func (l Lines) create() error {
	return WriteFile(l.Path, fmt.Appendf(nil, "{\"version\":%d}\n", l.Version), 0o600)
}

// checkVersion refuses only a later release's file. A first line that was damaged does not spoil the others.
func (l Lines) checkVersion(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	first, _ := bufio.NewReader(io.LimitReader(file, maxHeader)).ReadBytes('\n')
	var header struct{ Version int }
	if json.Unmarshal(first, &header) == nil && header.Version > l.Version {
		return CheckVersion(path, header.Version, l.Version)
	}
	return nil
}

// endsMidLine reports whether the last write was cut short, by a crash or a full disk.
func endsMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil {
		return false
	}
	last := make([]byte, 1)
	_, err = file.ReadAt(last, info.Size()-1)
	return err == nil && last[0] != '\n'
}

// Read returns the lines of both generations, oldest first and without their headers. Any of them may be torn.
func (l Lines) Read() ([][]byte, error) { return l.ReadSince(time.Time{}) }

// ReadSince is Read, but leaves out the older file if it was last written well before a time.
func (l Lines) ReadSince(since time.Time) ([][]byte, error) {
	lock, err := Acquire(l.Path + ".lock")
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	paths := []string{l.older(), l.Path}
	if older, err := os.Stat(l.older()); err == nil && since.Sub(older.ModTime()) > time.Minute {
		paths = paths[1:]
	}
	var lines [][]byte
	for _, path := range paths {
		if err := l.checkVersion(path); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		_, body, _ := bytes.Cut(content, []byte("\n"))
		for line := range bytes.Lines(body) {
			lines = append(lines, bytes.TrimSuffix(line, []byte("\n")))
		}
	}
	return lines, nil
}
