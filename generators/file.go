package generators

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hbrun/hbrun/internal/datafile"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/suggest"
	"github.com/hbrun/hbrun/spec"
)

// A columnType converts the text of a file's field.
type columnType func(text value.Value, zone *time.Location) (value.Value, error)

var columnTypeNames = []string{"int", "float", "time", "bool", "text"}

func lookupColumnType(name string) columnType {
	if name == "text" {
		return func(text value.Value, _ *time.Location) (value.Value, error) { return text, nil }
	}
	parse := lookupFieldParser(name)
	if parse == nil {
		return nil
	}
	return func(text value.Value, zone *time.Location) (value.Value, error) {
		if trimmed := strings.TrimSpace(text.GetText()); trimmed != "" {
			return parse(value.NewText(trimmed), zone)
		}
		return value.Nil, nil
	}
}

// lookupFieldParser returns the conversion of a field that is trimmed and not empty, or nil for an unknown name.
func lookupFieldParser(name string) columnType {
	switch name {
	case "int":
		return func(text value.Value, _ *time.Location) (value.Value, error) {
			// Reject exponents: a spreadsheet saves a long number as 1.58E+10, which loses digits.
			if strings.ContainsAny(text.GetText(), "eE") {
				return text, text.NewTypeError("an integer")
			}
			n, err := text.ToInt()
			return value.NewInt(n), err
		}
	case "float":
		return func(text value.Value, _ *time.Location) (value.Value, error) {
			f, err := text.ToFloat()
			return value.NewFloat(f), err
		}
	case "time":
		return func(text value.Value, zone *time.Location) (value.Value, error) {
			t, err := text.ToTime(zone)
			return value.NewTime(t), err
		}
	case "bool":
		return func(text value.Value, _ *time.Location) (value.Value, error) {
			b, err := value.NewText(strings.ToLower(text.GetText())).ToBool()
			return value.NewBool(b), err
		}
	}
	return nil
}

type fileSource struct {
	program *Program
	spec    *spec.Dataset
	path    expression.Setting[string]
	types   map[string]columnType
}

type fileUse struct {
	pos  spec.Pos
	path string
}

func (p *Program) compileFile(scope expression.Scope, stages *spec.Dataset) *Source {
	f := &fileSource{program: p, spec: stages, types: map[string]columnType{}}
	f.path = scope.NewSetting(scope.CompileTemplate(stages.File), "", func(v value.Value) (string, error) {
		path, err := v.ToText()
		return stages.File.ResolvePath(path), err
	})
	if path, isConstant := f.path.GetConstant(); isConstant {
		p.files = append(p.files, fileUse{stages.File.Pos, path})
	}
	for _, entry := range stages.Types {
		if entry.Value == nil {
			continue
		}
		f.types[entry.Name.Text] = lookupColumnType(entry.Value.Text)
		if f.types[entry.Name.Text] == nil {
			scope.ReportDiagnostic(entry.Value.NewDiagnostic("unknown type %q", entry.Value.Text).WithHint(suggest.FormatHint(entry.Value.Text, columnTypeNames)))
		}
	}
	source := &Source{Pos: stages.File.Pos, Dependencies: f.path.GetDependencies(), stream: f.streamBatches}
	source.Dependencies.Files = true
	if stages.Header != nil {
		columns := spec.GetTexts(stages.Header)
		source.Item = expression.NewMappingType(removeDuplicates(columns)...)
		for _, entry := range stages.Types {
			if !slices.Contains(columns, entry.Name.Text) && !stages.HasErrors {
				scope.ReportDiagnostic(newUnknownColumnDiagnostic(entry.Name, "header", columns))
			}
		}
	}
	return source
}

func newUnknownColumnDiagnostic(name *spec.Name, owner string, columns []string) *spec.Diagnostic {
	return name.NewDiagnostic("types names the column %q, which %s does not have", name.Text, owner).
		WithHint(suggest.FormatHintOr(name.Text, columns, "remove it from types"))
}

// CheckFiles reports the missing input files of datasets. Call it only if no step could create a file.
func (p *Program) CheckFiles() {
	for _, file := range p.files {
		if _, err := os.Stat(file.path); err != nil {
			p.diagnostics.Add(file.pos.NewDiagnostic("cannot read %s: %v", file.path, errors.Unwrap(err)).WithHint("a relative path is resolved against the directory of the file that specifies it"))
		}
	}
}

func (f *fileSource) streamBatches(env *expression.Env, emit sink) error {
	path, err := f.path.Eval(env)
	if err != nil {
		return err
	}
	options := datafile.ReadOptions{DeclaredColumns: f.spec.Types.ListNames(), ReferencedNames: f.program.listReferencedNames()}
	if f.spec.Header != nil {
		options.Header = spec.GetTexts(f.spec.Header)
	}
	reader, err := datafile.OpenReader(path, options)
	if missing, ok := errors.AsType[*datafile.MissingColumnError](err); ok {
		return newUnknownColumnDiagnostic(f.spec.Types[slices.Index(options.DeclaredColumns, missing.Name)].Name, path, missing.Columns)
	} else if err != nil {
		return f.spec.File.NewDiagnostic("%v", err)
	}
	defer func() { _ = reader.Close() }()

	shape := newRecordShape(reader.GetColumns())
	types := make([]columnType, len(shape.Names))
	for i, name := range shape.Names {
		types[i] = f.types[name]
	}
	for {
		batch, err := f.readBatch(reader, path, shape, types)
		if err != nil || batch.Count == 0 {
			return err
		}
		if err := emit(batch); err != nil {
			return err
		}
	}
}

func (f *fileSource) readBatch(reader *datafile.Reader, path string, shape *value.Shape, types []columnType) (Batch, error) {
	const maxBatchBytes = 1 << 20
	batch := Batch{Shape: shape}
	for size := 0; batch.Count < batchSize && size < maxBatchBytes; batch.Count++ {
		fields, err := reader.ReadRecord()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return batch, f.spec.File.NewDiagnostic("%v", err)
		}
		batch.Values = slices.Grow(batch.Values, len(fields))
		for i, field := range fields {
			v, err := convertField(field, types[i], f.program.zone)
			if err != nil {
				return batch, f.spec.File.NewDiagnostic("%v", fmt.Errorf("%s:%d: column %s: %w", path, reader.GetLine(), shape.Names[i], err))
			}
			batch.Values, size = append(batch.Values, v), size+len(field.Text)
		}
	}
	return batch, nil
}

func convertField(field datafile.Field, convert columnType, zone *time.Location) (value.Value, error) {
	if field.Kind == datafile.Null {
		return value.Nil, nil
	}
	if convert != nil {
		return convert(value.NewText(field.Text), zone)
	}
	switch field.Kind {
	case datafile.Int, datafile.Float:
		return value.NewText(field.Text).ToNumber()
	case datafile.Bool:
		return value.ParseUnquoted(field.Text), nil
	case datafile.JSON:
		return value.ParseJSON(field.Text)
	}
	return value.NewUntypedText(field.Text), nil
}

// ConvertToFileField converts v to a field of an exported file.
func ConvertToFileField(v value.Value) (datafile.Field, error) {
	kind := datafile.Text
	switch v.GetKind() {
	case value.NilKind:
		return datafile.Field{Kind: datafile.Null}, nil
	case value.ListKind, value.MapKind:
		encoded, err := v.AppendJSON(nil)
		return datafile.Field{Kind: datafile.JSON, Text: string(encoded)}, err
	case value.IntKind:
		kind = datafile.Int
	case value.FloatKind:
		kind = datafile.Float
	case value.BoolKind:
		kind = datafile.Bool
	}
	text, err := v.ToText()
	return datafile.Field{Kind: kind, Text: text}, err
}
