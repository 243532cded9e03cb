// Package gotest runs a directory of scenarios under go test.
package gotest

import (
	"os"
	"testing"

	"github.com/hbrun/hbrun/runner"
)

func TestScenarios(t *testing.T) {
	runner.Test(t, runner.Options{Target: os.Getenv("HBRUN_TARGET")}, "testdata")
}
