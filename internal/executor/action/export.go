package action

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/datafile"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/spec"
)

type exportAction struct {
	node    *spec.Export
	program *generators.Program
	source  *generators.Source
	path    expression.Setting[string]
	header  expression.Setting[bool]
	sandbox exportSandbox
	// onlyRunDirectory skips an export to any other directory.
	onlyRunDirectory bool
}

func (c *Compiler) compileExport(scope expression.Scope, node *spec.Export) Action {
	c.Requirements.writesFiles = true
	a := &exportAction{
		node: node, program: c.Program, source: c.Program.CompileSource(scope, node.From), onlyRunDirectory: c.Options.IsolateHost,
		header:  CompileSetting(scope, node.Header, true, value.Value.ToBool),
		sandbox: exportSandbox{c.Scenario.File.Path, c.Options.RunDirectory, c.Options.ExportDirectories},
	}
	if a.source != nil {
		c.MarkAsInput(a.source)
	}
	a.path = CompileSetting(scope, node.File, "", func(v value.Value) (string, error) {
		name, err := v.ToText()
		if err != nil {
			return "", err
		}
		path := node.File.ResolvePath(name)
		_, _, err = a.sandbox.resolvePath(path)
		return path, err
	})
	return Action{ResultType: expression.NewMappingType(countResultShape.Names...), Execute: a.executeExport}
}

func (a *exportAction) executeExport(r *Runtime) (value.Value, error) {
	path, pathErr := a.path.Eval(r.Env)
	header, headerErr := a.header.Eval(r.Env)
	if err := cmp.Or(pathErr, headerErr); err != nil {
		return value.Nil, err
	}
	// The path is resolved again, because an earlier step may have changed a symbolic link.
	directory, relativePath, err := a.sandbox.resolvePath(path)
	if err != nil {
		return value.Nil, a.path.AttachPosition(err)
	}
	if a.onlyRunDirectory && !strings.HasPrefix(filepath.Clean(path), a.sandbox.runDirectory+string(filepath.Separator)) {
		return countResultShape.NewMapping(value.NewInt(0)), nil
	}
	if err := os.MkdirAll(directory, 0o777); err != nil {
		return value.Nil, err
	}
	// Writing through the root keeps the file in directory even if a link changes after the check.
	root, err := os.OpenRoot(directory)
	if err != nil {
		return value.Nil, err
	}
	defer func() { _ = root.Close() }() // the file is committed or discarded by then
	defer a.program.InvalidateFileCache()
	recordCount, err := a.writeRecords(r.Env, path, datafile.WriteOptions{NoHeader: !header, Root: root, RelativePath: relativePath})
	return countResultShape.NewMapping(value.NewInt(recordCount)), err
}

func (a *exportAction) writeRecords(env *expression.Env, path string, options datafile.WriteOptions) (recordCount int64, err error) {
	var writer *datafile.Writer
	createWriter := func(columns []string) (err error) {
		writer, err = datafile.CreateWriter(path, columns, options)
		return a.classifyError(err)
	}
	defer func() {
		if writer != nil {
			writer.Abort()
		}
	}()

	var fields []datafile.Field
	err = a.source.StreamRecords(env, func(batch generators.Batch) (err error) {
		if writer == nil {
			err = createWriter(batch.Shape.Names)
		}
		for i := 0; err == nil && i < batch.Count; i++ {
			fields, err = appendFields(fields[:0], batch.GetRecord(i))
			if err != nil {
				return a.node.NewDiagnostic("%v", err)
			}
			err = a.classifyError(writer.WriteRecord(fields))
		}
		recordCount += int64(batch.Count)
		return err
	})
	if err == nil && writer == nil {
		columns := []string{"value"}
		if a.source.Item.IsMapping() {
			columns = a.source.Item.ListMemberNames()
		}
		err = createWriter(columns)
	}
	if err != nil {
		return 0, err
	}
	return recordCount, a.classifyError(writer.Commit())
}

func appendFields(fields []datafile.Field, record []value.Value) ([]datafile.Field, error) {
	for _, v := range record {
		field, err := generators.ConvertToFileField(v)
		if err != nil {
			return nil, err
		}
		fields = append(fields, field)
	}
	return fields, nil
}

// classifyError returns a file system error unchanged, and any other as an error in the scenario.
func (a *exportAction) classifyError(err error) error {
	if _, isSystemError := errors.AsType[*fs.PathError](err); isSystemError {
		return err
	}
	return a.path.AttachPosition(err)
}
