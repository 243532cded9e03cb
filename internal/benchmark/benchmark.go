package main

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"text/template"

	"github.com/hbrun/hbrun/internal/localhbase"
	"github.com/hbrun/hbrun/internal/suites/serveprocess"
	"github.com/hbrun/hbrun/internal/target"
	"github.com/hbrun/hbrun/internal/target/connect"
)

//go:embed files
var files embed.FS

// A benchmark has the state of one benchmark run.
type benchmark struct {
	options
	out, log io.Writer
	// moduleDirectory is the root of the checkout. workDirectory contains the binary and the scenario files.
	moduleDirectory, workDirectory, binary string
	// tempDirectory contains files that -keep does not preserve, such as the server's data.
	tempDirectory string

	// variant selects the server that ensureServer starts.
	variant     localhbase.Variant
	server      *localhbase.Lease
	client      target.Target
	peer        *peer
	summaryRows [][]string
}

func (b *benchmark) buildBinary(ctx context.Context) error {
	directory, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/hbrun/hbrun").Output()
	if err != nil {
		return fmt.Errorf("run this in a checkout of hbrun, with go on PATH: %w", err)
	}
	b.moduleDirectory = strings.TrimSpace(string(directory))
	b.tempDirectory, err = os.MkdirTemp("", "hbrun-benchmark-")
	if err != nil {
		return err
	}
	b.workDirectory = b.tempDirectory
	if b.keepDirectory != "" {
		b.workDirectory, err = filepath.Abs(b.keepDirectory)
		if err != nil {
			return err
		}
	}
	b.binary = filepath.Join(b.workDirectory, "hbrun")
	if err := serveprocess.BuildBinary(ctx, b.binary); err != nil {
		return err
	}
	fmt.Fprintf(b.out, "%s/%s, %d cores, %s, HBase %s. Scale %v; medians of %d.\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), localhbase.Version, b.scale, b.rounds)
	return nil
}

func (b *benchmark) releaseResources() error {
	return errors.Join(b.stopServer(), os.RemoveAll(b.tempDirectory))
}

// stopServer does nothing if no server is running.
func (b *benchmark) stopServer() (err error) {
	if b.client != nil {
		err = b.client.Close()
	}
	if b.server != nil {
		err = errors.Join(err, b.server.Release())
	}
	b.client, b.server, b.peer = nil, nil, nil
	return err
}

// ensureServer starts the private server on first use, and returns its value for --target.
func (b *benchmark) ensureServer(ctx context.Context) (address string, err error) {
	if b.server == nil {
		b.server, err = localhbase.AcquireLease(ctx, localhbase.Options{Dir: filepath.Join(b.tempDirectory, "hbase"), Variant: b.variant})
		if err != nil {
			return "", err
		}
	}
	address = b.server.GetClientConfDir()
	if b.client == nil {
		b.client, err = connect.OpenTarget(ctx, address, connect.Options{})
	}
	return address, err
}

// measureRun measures one `hbrun run` process.
func (b *benchmark) measureRun(ctx context.Context, targetName string, args ...string) (sample, error) {
	return measureCommand(exec.CommandContext(ctx, b.binary, append([]string{"run", "--target", targetName}, args...)...))
}

func (b *benchmark) scaleCount(n int) int { return max(1, int(float64(n)*b.scale)) }

func (b *benchmark) isSelected(name string) bool { return strings.Contains(name, b.nameFilter) }

// renderTemplate executes the embedded template name with data, and writes the output below workDirectory.
func (b *benchmark) renderTemplate(name string, data any, pathParts ...string) (path string, err error) {
	parsed, err := template.ParseFS(files, "files/"+name)
	if err != nil {
		return "", err
	}
	var text bytes.Buffer
	if err := parsed.Execute(&text, data); err != nil {
		return "", err
	}
	path = filepath.Join(b.workDirectory, filepath.Join(pathParts...))
	return path, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, text.Bytes(), 0o644))
}
