package shellimport

import "slices"

func (r *reader) createTable(name string, pos position, arguments []value) error {
	if r.definedTables[name] != nil {
		return pos.newError("the table %s is created twice", name).withHint("drop the table before creating it again")
	}
	table := &Table{Name: name}
	for _, argument := range flattenArguments(arguments) {
		var err error
		if _, hasName := argument.lookupKey("NAME"); hasName || argument.kind != hashKind {
			err = table.defineFamily(argument, false)
		} else {
			err = r.setOptions(table, argument)
		}
		if err != nil {
			return err
		}
	}
	if len(table.Families) == 0 {
		return pos.newError("the table %s has no column family", name)
	}
	r.defineTable(table)
	return nil
}

// flattenArguments expands nested lists and removes nil, as the shell's create does.
func flattenArguments(values []value) (flat []value) {
	for _, argument := range values {
		if argument.kind == listKind {
			flat = append(flat, flattenArguments(argument.items)...)
		} else if argument.kind != nilKind {
			flat = append(flat, argument)
		}
	}
	return flat
}

func (r *reader) setOptions(table *Table, options value) error {
	for _, option := range options.pairs {
		if slices.Contains([]string{"SPLITS", "SPLITS_FILE", "NUMREGIONS", "SPLITALGO"}, option.key.text) {
			continue
		}
		if err := table.setOption(option, false); err != nil {
			return err
		}
	}
	return r.setSplits(table, options)
}

func (r *reader) alterTable(name string, pos position, arguments []value) error {
	table := r.definedTables[name]
	if table == nil {
		return pos.newError("cannot alter %s: no earlier command creates it", name).withHint("add its create command, or import the output of describe")
	}
	for _, argument := range arguments {
		if err := table.applyAlteration(argument); err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) applyAlteration(change value) error {
	name, hasName := change.lookupKey("NAME")
	method, hasMethod := change.lookupKey("METHOD")
	if family, ok := change.lookupKey("delete"); ok {
		return t.deleteFamily(family)
	}
	switch _, exists := t.findFamily(change.text); {
	case exists: // A bare name does not modify an existing family.
	case method.text == "delete" && hasName:
		return t.deleteFamily(name)
	case change.kind != hashKind || hasName && !hasMethod:
		return t.defineFamily(change, false)
	case hasMethod && method.text != "table_att":
		if !t.unsetAttributes(method.text, change) {
			t.addNote("Not imported: alter with %s", change.formatRuby())
		}
	default:
		for _, option := range change.pairs {
			if err := t.setOption(option, true); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Table) deleteFamily(name value) error {
	index, found := t.findFamily(name.text)
	if !found || len(t.Families) == 1 {
		return name.newError("cannot delete family %q of table %s: it does not exist or is the only family", name.text, t.Name)
	}
	t.Families = slices.Delete(t.Families, index, index+1)
	return nil
}
