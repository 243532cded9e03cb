package spec

import (
	"strings"

	"gopkg.in/yaml.v3"
)

// A Step is one action with its iteration settings and its expectation.
type Step struct {
	Origin
	// Action is the key of the step's action.
	Action string
	// Path is the step's key path, which seeds its random values.
	Path string

	Name    *Template    `key:"name" doc:"The step's name in reports."`
	For     Named[*List] `key:"for" doc:"Run once for each element. Several variables form nested loops."`
	Repeat  *Template    `key:"repeat" doc:"The number of iterations, with the index i starting at 0."`
	Workers *Template    `key:"workers" doc:"The number of iterations that run concurrently."`
	If      *Expression  `key:"if" doc:"Run only if this condition is true."`
	As      *Name        `key:"as" doc:"A variable for the result, in scope until the end of the group. With for or repeat, it is a list."`
	Within  *Template    `key:"within" doc:"Retry a read until its expectation is met or this timeout expires."`
	Weight  *Template    `key:"weight" doc:"The step's relative frequency in a workload's mix."`
	During  []*Step      `key:"during" doc:"Steps that run at given times while this workload or exec runs."`
	At      *Template    `key:"at" doc:"When a step of during runs."`
	Every   *Template    `key:"every" doc:"The interval at which a step of during runs."`
	Expect  *Expect      `key:"expect" doc:"The expected result of the action."`

	Put       *Put          `key:"put,action" doc:"Write cells to a row."`
	Delete    *Delete       `key:"delete,action" doc:"Delete a row, families, columns or versions."`
	Increment *Change       `key:"increment,action" doc:"Add to 8-byte counters."`
	Append    *Change       `key:"append,action" doc:"Append bytes to cell values."`
	Mutate    *Mutate       `key:"mutate,action" doc:"Apply several changes to one row atomically."`
	Get       *Get          `key:"get,action" doc:"Read one row, or a list of rows."`
	Scan      *Scan         `key:"scan,action" doc:"Read a range of rows."`
	Load      *Load         `key:"load,action" doc:"Write a dataset to a table, using the table's templates."`
	Call      *Call         `key:"call,action" doc:"Run one of the ops."`
	Let       Named[*Value] `key:"let,action" doc:"Variables that are in scope until the end of the group."`
	Assert    *Expression   `key:"assert,action" doc:"An expression that must be true."`
	Steps     []*Step       `key:"steps,action" doc:"A group of steps."`
	Flush     *Template     `key:"flush,action" doc:"Flush a table."`
	Compact   *Template     `key:"compact,action" doc:"Run a major compaction of a table's flushed data."`
	Truncate  *Template     `key:"truncate,action" doc:"Delete all rows of a table."`
	Alter     *Alter        `key:"alter,action" doc:"Add, change or delete families, and change table attributes."`
	Split     *RegionChange `key:"split,action" doc:"Split a region of a table."`
	Move      *RegionChange `key:"move,action" doc:"Move a table's regions to other servers, or reopen them."`
	Merge     *RegionChange `key:"merge,action" doc:"Merge two adjacent regions of a table."`
	Describe  *Template     `key:"describe,action" doc:"Read a table's families and regions."`
	Sleep     *Template     `key:"sleep,action" doc:"Wait for a duration, such as 2s."`
	Export    *Export       `key:"export,action" doc:"Write a dataset to a file."`
	Exec      *Exec         `key:"exec,action" doc:"Run an external program against the tables."`
	Workload  *Workload     `key:"workload,action" doc:"Run a weighted mix of steps and measure their latency."`
}

func (s *Step) finishDecoding(d *decoder, node *yaml.Node) {
	s.Path = strings.Join(d.path, "/")
	keys := getKeys[Step]()
	hasUnknownKey := false
	for _, entry := range d.forkDecoder().listEntries(node) {
		switch key, known := keys.findKey(entry.key.Value); {
		case !known:
			hasUnknownKey = true
		case key.action && s.Action == "":
			s.Action = key.name
		case key.action:
			d.reportDiagnostic(d.getPos(entry.key).NewDiagnostic("a step can have only one action, but this one has %s and %s", s.Action, key.name).
				WithHint(`start the second step with "- "`))
		}
	}
	if s.Action == "" && !hasUnknownKey {
		d.reportDiagnostic(s.NewDiagnostic("this step has no action").WithHint("the actions are " + strings.Join(keys.listActions(), ", ")))
	}
}
