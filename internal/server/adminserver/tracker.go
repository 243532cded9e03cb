package adminserver

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

// The settings of a store file tracker. A tracker affects no result, but HBase restricts its changes.
const (
	trackerKey            = "hbase.store.file-tracker.impl"
	trackerSourceKey      = "hbase.store.file-tracker.migration.src.impl"
	trackerDestinationKey = "hbase.store.file-tracker.migration.dst.impl"

	defaultTracker   = "DEFAULT"
	fileTracker      = "FILE"
	migrationTracker = "MIGRATION"
)

// A tracker has a source and a destination only if its name is migrationTracker.
type tracker struct{ name, source, destination string }

func resolveTracker(tableAttributes, familyConfig map[string]string) tracker {
	getSetting := func(key string) string { return strings.ToUpper(cmp.Or(familyConfig[key], tableAttributes[key])) }
	if name := cmp.Or(getSetting(trackerKey), defaultTracker); name != migrationTracker {
		return tracker{name: name}
	}
	return tracker{migrationTracker, getSetting(trackerSourceKey), getSetting(trackerDestinationKey)}
}

func (t tracker) String() string {
	if t.name == migrationTracker {
		return t.name + " from " + t.source + " to " + t.destination
	}
	return t.name
}

func validateTrackerName(name string) error {
	if upperName := strings.ToUpper(name); upperName != defaultTracker && upperName != fileTracker {
		return hbase.NewRequestError(hbase.DoNotRetry, "the store file tracker is %q, expected %s or %s", name, defaultTracker, fileTracker)
	}
	return nil
}

// validateTrackerChange implements HBase's StoreFileTrackerValidationUtils: the tracker of an existing
// family changes only through migrationTracker.
func validateTrackerChange(oldSchema, newSchema *hbase.Schema, isEnabled bool) error {
	oldTrackers := map[string]tracker{}
	for _, family := range oldSchema.Families {
		oldTrackers[family.Name] = resolveTracker(oldSchema.Attributes, family.Config)
	}
	for _, family := range newSchema.Families {
		oldTracker, exists := oldTrackers[family.Name]
		newTracker := resolveTracker(newSchema.Attributes, family.Config)
		startsMigration := newTracker.source == oldTracker.name && newTracker.destination != oldTracker.name
		var err error
		switch {
		case !exists:
			err = validateTrackerName(newTracker.name)
		case newTracker == oldTracker:
		case startsMigration && oldTracker.name != migrationTracker:
			err = validateTrackerName(newTracker.destination)
		case newTracker.name != oldTracker.destination:
			err = hbase.NewRequestError(hbase.DoNotRetry, "cannot change the store file tracker of family %s from %s to %s; use modifyTableStoreFileTracker",
				family.Name, oldTracker, newTracker)
		case !isEnabled:
			err = hbase.NewRequestError(hbase.TableNotEnabled, "cannot finish the store file tracker migration of family %s: table %s is disabled", family.Name, newSchema.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// replaceTracker returns a copy of settings that selects the tracker name, without a migration.
func replaceTracker(settings map[string]string, name string) map[string]string {
	result := map[string]string{}
	maps.Copy(result, settings)
	result[trackerKey] = name
	delete(result, trackerSourceKey)
	delete(result, trackerDestinationKey)
	return result
}

// migrateTracker runs modify on the schema of an enabled table. It performs all steps of a migration
// at once, so it skips validateTrackerChange.
func (c *call) migrateTracker(tableName *pb.TableName, trackerName string, modify func(*hbase.Schema) error) error {
	data, err := c.openUserTable(tableName)
	if err != nil {
		return err
	}
	if err := cmp.Or(validateTrackerName(trackerName), table{data.GetName(), data}.checkEnabled()); err != nil {
		return err
	}
	return data.Alter(c.backend.Time, modify)
}

func newTableTrackerSetter(trackerName string) func(*hbase.Schema) error {
	return func(schema *hbase.Schema) error {
		schema.Attributes = replaceTracker(schema.Attributes, trackerName)
		return nil
	}
}

func (c *call) modifyTableTracker(request *hbase2pb.ModifyTableStoreFileTrackerRequest) error {
	return c.migrateTracker(request.TableName, request.GetTracker(), newTableTrackerSetter(request.GetTracker()))
}

func (c *call) modifyFamilyTracker(request *hbase2pb.ModifyColumnStoreFileTrackerRequest) error {
	return c.migrateTracker(request.TableName, request.GetTracker(), func(schema *hbase.Schema) error {
		index := slices.IndexFunc(schema.Families, func(family hbase.Family) bool { return family.Name == string(request.Family) })
		if index < 0 {
			return newNoSuchFamilyError(request.Family, schema.Name)
		}
		family := &schema.Families[index]
		family.Config = replaceTracker(family.Config, request.GetTracker())
		delete(family.IsConfiguration, trackerKey)
		return nil
	})
}
