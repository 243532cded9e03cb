package runner_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hbrun/hbrun/runner"
)

func collectInternalTypes(root reflect.Type, found map[reflect.Type]bool) {
	if strings.Contains(root.PkgPath(), "/internal/") {
		if found[root] {
			return
		}
		found[root] = true
	}
	var children []reflect.Type
	switch root.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		children = append(children, root.Elem())
	case reflect.Struct:
		for field := range root.Fields() {
			if field.IsExported() {
				children = append(children, field.Type)
			}
		}
	case reflect.Interface:
		for method := range root.Methods() {
			children = append(children, method.Type)
		}
	case reflect.Func:
		children = slices.AppendSeq(slices.Collect(root.Ins()), root.Outs())
	}
	for _, child := range children {
		collectInternalTypes(child, found)
	}
}

func TestEveryReachableInternalTypeHasAnAlias(t *testing.T) {
	found := map[reflect.Type]bool{}
	collectInternalTypes(reflect.TypeFor[func(runner.Options, runner.Result, runner.Checked)](), found)
	if !found[reflect.TypeFor[runner.CellDifference]()] || !found[reflect.TypeFor[runner.ProgressTask]()] {
		t.Fatalf("the traversal is incomplete: %v", found)
	}
	source := mustSucceed(os.ReadFile("types.go"))(t)
	for internalType := range found {
		if !regexp.MustCompile(`(?m)^\t[A-Z]\w* += ` + regexp.QuoteMeta(internalType.String()) + `$`).Match(source) {
			t.Errorf("types.go has no alias for %s", internalType)
		}
	}
}

// The module needs no download: it copies the requirements of hbrun's own go.mod.
func TestAnotherModuleImplementsProgress(t *testing.T) {
	if testing.Short() {
		t.Skip("skipped with -short: it builds a module")
	}
	root := mustSucceed(filepath.Abs(".."))(t)
	readFile := func(path string) string { return string(mustSucceed(os.ReadFile(filepath.Join(root, path)))(t)) }
	goMod := strings.Replace(readFile("go.mod"), "module github.com/hbrun/hbrun", "module example.com/consumer", 1) +
		"\nrequire github.com/hbrun/hbrun v0.0.0\nreplace github.com/hbrun/hbrun => " + strconv.Quote(root) + "\n"
	command := exec.CommandContext(t.Context(), "go", "run", "-buildvcs=false", ".")
	command.Dir = writeFiles(t, map[string]string{"go.mod": goMod, "go.sum": readFile("go.sum"), "main.go": readFile("runner/testdata/consumer/main.go")})
	command.Env = append(command.Environ(), "GOWORK=off")
	output, err := command.CombinedOutput()
	if expected := "passed, units: 500, unfinished tasks: 0\n"; err != nil || !strings.HasSuffix(string(output), expected) {
		t.Errorf("expected %q, actual %q (%v)", expected, output, err)
	}
}
