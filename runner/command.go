package runner

import (
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/hbrun/hbrun/internal/executor"
)

// formatCommand returns the command line that repeats one scenario of this run.
func (o *Options) formatCommand(file executor.File, seed int64) string {
	path := file.Path
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	args := []string{"hbrun", "run", path, "--seed", strconv.FormatInt(seed, 10)}
	addFlag := func(isSet bool, flag ...string) {
		if isSet {
			args = append(args, flag...)
		}
	}
	addFlag(o.Target != "", "--target", o.Target)
	for _, name := range file.Scenario.Vars.ListNames() {
		text, isOverridden := o.Vars[name]
		addFlag(isOverridden, "--var", name+"="+text)
	}
	addFlag(o.Namespace != "", "--namespace", o.Namespace)
	addFlag(o.Timeout > 0, "--timeout", o.Timeout.String())
	addFlag(o.Shadow, "--shadow")
	addFlag(o.Strict, "--strict")
	addFlag(o.AllowExec, "--allow-exec")
	addFlag(o.AllowWrites, "--allow-writes")
	for _, directory := range o.AllowExport {
		addFlag(true, "--allow-export", directory)
	}
	return shellescape.QuoteCommand(args)
}
