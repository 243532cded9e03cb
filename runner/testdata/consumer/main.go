// Command consumer implements runner.Options.Progress. A test builds it as a separate module.
package main

import (
	"context"
	"fmt"
	"log"
	"sync/atomic"

	"github.com/hbrun/hbrun/runner"
)

type progressCounter struct{ units, activeTasks atomic.Int64 }

func (c *progressCounter) Start(string, int64, string) runner.ProgressTask {
	c.activeTasks.Add(1)
	return c
}

func (c *progressCounter) Add(units int64) { c.units.Add(units) }

func (c *progressCounter) Done() { c.activeTasks.Add(-1) }

const source = `
tables: {t: {families: [f], rowkey: 'k${i}', cells: {f:v: 1}}}
steps: [{load: {table: t, from: {repeat: 500}}, expect: {count: 500}}]
`

func main() {
	var counter progressCounter
	scenario, err := runner.RunSource(context.Background(), runner.Options{Progress: &counter}, "a.yaml", []byte(source))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, units: %d, unfinished tasks: %d\n", scenario.Status, counter.units.Load(), counter.activeTasks.Load())
}
