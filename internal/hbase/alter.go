package hbase

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// CloneSchema returns a copy of s that shares only the bytes of the split keys. Its families are
// sorted by name.
func (s *Schema) CloneSchema() Schema {
	clone := *s
	clone.Splits, clone.Attributes, clone.Families = slices.Clone(s.Splits), maps.Clone(s.Attributes), slices.Clone(s.Families)
	for i := range clone.Families {
		family := &clone.Families[i]
		family.Config, family.IsConfiguration = maps.Clone(family.Config), maps.Clone(family.IsConfiguration)
	}
	slices.SortFunc(clone.Families, func(a, b Family) int { return strings.Compare(a.Name, b.Name) })
	return clone
}

func (s *Schema) findFamily(name string) (index int, found bool) {
	return slices.BinarySearchFunc(s.Families, name, func(f Family, name string) int { return strings.Compare(f.Name, name) })
}

// AddFamily adds a family that the table does not have.
func (s *Schema) AddFamily(family Family) error {
	index, found := s.findFamily(family.Name)
	if found {
		return s.newFamilyOperationError("add", family.Name, "it already exists")
	}
	s.Families = slices.Insert(s.Families, index, family)
	return nil
}

// ModifyFamily replaces the family that has the same name.
func (s *Schema) ModifyFamily(family Family) error {
	index, found := s.findFamily(family.Name)
	if !found {
		return s.newFamilyOperationError("modify", family.Name, "it does not exist")
	}
	s.Families[index] = family
	return nil
}

// DeleteFamily removes a family, unless it is the only one.
func (s *Schema) DeleteFamily(name string) error {
	index, found := s.findFamily(name)
	switch {
	case !found:
		return s.newFamilyOperationError("delete", name, "it does not exist")
	case len(s.Families) == 1:
		return s.newFamilyOperationError("delete", name, "it is the only family")
	}
	s.Families = slices.Delete(s.Families, index, index+1)
	return nil
}

func (s *Schema) newFamilyOperationError(operation, family, reason string) error {
	return &RequestError{InvalidFamilyOperation, fmt.Sprintf("cannot %s family '%s' in table %s: %s", operation, family, s.Name, reason)}
}

// AttributeChanges maps the name of an attribute to its new value, or to nil to remove it.
type AttributeChanges map[string]*string

// An Alteration changes some families and attributes of a table, and leaves the others as they are.
type Alteration struct {
	// Families has the changes of each family. A family that does not exist is added with HBase's defaults.
	Families        map[string]AttributeChanges
	DeletedFamilies []string
	Attributes      AttributeChanges
}

// ApplyAlteration modifies s, whose families must be sorted by name. It returns a *RequestError if
// HBase would reject the change, and then leaves s partially modified.
func (s *Schema) ApplyAlteration(alteration Alteration) (err error) {
	s.Attributes, err = alteration.Attributes.applyTo(s.Attributes, "table "+s.Name)
	if err != nil {
		return err
	}
	// Only the changed families are validated, because a server may accept more than ValidateSchema does.
	changed := Schema{Name: s.Name, Ownership: Existing, Attributes: s.Attributes}
	for _, name := range slices.Sorted(maps.Keys(alteration.Families)) {
		index, exists := s.findFamily(name)
		if !exists {
			s.Families = slices.Insert(s.Families, index, NewFamily(name))
		}
		if err := s.Families[index].applyChanges(alteration.Families[name]); err != nil {
			return err
		}
		changed.Ownership, changed.Families = Exact, append(changed.Families, s.Families[index])
	}
	for _, name := range alteration.DeletedFamilies {
		if err := s.DeleteFamily(name); err != nil {
			return err
		}
	}
	return ValidateSchema(changed)
}

func (f *Family) applyChanges(changes AttributeChanges) error {
	attributes, err := changes.applyTo(f.GetAttributes(), "family "+f.Name)
	if err != nil {
		return err
	}
	changed := NewFamily(f.Name)
	changed.IsConfiguration = f.IsConfiguration
	for name, text := range attributes {
		if err := changed.SetAttribute(name, text); err != nil {
			return newIllegalArgumentError("%v", err)
		}
	}
	*f = changed
	return nil
}

// applyTo returns a changed copy of the attributes of owner.
func (c AttributeChanges) applyTo(attributes map[string]string, owner string) (map[string]string, error) {
	changed := map[string]string{}
	maps.Copy(changed, attributes)
	for _, name := range slices.Sorted(maps.Keys(c)) {
		switch _, isSet := changed[name]; {
		case c[name] != nil:
			changed[name] = *c[name]
		case isSet:
			delete(changed, name)
		default:
			return nil, newIllegalArgumentError("cannot remove the attribute %s from %s: it is not set", name, owner)
		}
	}
	return changed, nil
}
