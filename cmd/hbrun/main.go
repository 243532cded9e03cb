// Command hbrun runs declarative schema-and-workload scenarios against HBase.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/hbrun/hbrun/internal/support/memory"
)

func main() {
	memory.TuneGC()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal starts a graceful shutdown. A second signal terminates the process.
	context.AfterFunc(ctx, stop)
	os.Exit(executeCommand(ctx, &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}, os.Args[1:]))
}
