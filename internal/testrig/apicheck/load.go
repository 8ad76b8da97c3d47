package main

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// api is the packages that another module can import, by import path.
type api map[string]*types.Package

// load compiles the module in dir and reads its API. One importer reads all packages, so they share their types.
func load(dir string) (api, error) {
	// Commands are no API, and have no export data to compare.
	listed, err := goList(dir, `-f={{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./...")
	if err != nil {
		return nil, err
	}
	paths := slices.DeleteFunc(listed, func(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") })
	if len(paths) == 0 {
		return nil, nil
	}
	lines, err := goList(dir, append([]string{"-export", "-f={{.ImportPath}} {{.Export}}"}, paths...)...)
	if err != nil {
		return nil, err
	}
	exportFiles := map[string]string{}
	for _, line := range lines {
		path, file, _ := strings.Cut(line, " ")
		exportFiles[path] = file
	}
	reader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exportFiles[path]) })
	packages := api{}
	for _, path := range paths {
		packages[path], err = reader.Import(path)
		if err != nil {
			return nil, err
		}
	}
	return packages, nil
}

// goList returns the lines that go list prints.
func goList(dir string, args ...string) ([]string, error) {
	var stderr strings.Builder
	cmd := exec.Command("go", append([]string{"-C", dir, "list"}, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go list in %s: %w\n%s", dir, err, &stderr)
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' }), nil
}
