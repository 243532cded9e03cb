package dryrun

import (
	"errors"
	"fmt"
	"os"

	"github.com/hbrun/hbrun/internal/executor"
	"github.com/hbrun/hbrun/spec"
)

// ReadFiles parses the scenario files at paths. It rejects any of vars and tables that no file declares.
func ReadFiles(paths []string, vars map[string]string, tables []string) (files []executor.File, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return nil, fmt.Errorf("%s is a directory, expected a scenario file", path)
		}
		scenario, err := spec.ReadFile(path)
		files = append(files, executor.NewFile(path, scenario, err))
	}
	listTables := func(s *spec.Scenario) []string { return s.Tables.ListNames() }
	return files, errors.Join(executor.CheckVars(files, vars), executor.CheckDeclared(files, "table", tables, listTables))
}
