package runner_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/tsuna/gohbase"
	"github.com/tsuna/gohbase/hrpc"

	"github.com/hbrun/hbrun/runner"
)

func ExampleRun() {
	options := runner.Options{Vars: map[string]string{"subscribers": "3"}}
	run, err := runner.Run(context.Background(), options, "../scenarios/calllog.yaml", "../scenarios/mblog.yaml")
	if err != nil {
		log.Fatal(err)
	}
	for _, scenario := range run.Scenarios {
		fmt.Println(scenario.Name, scenario.Status)
	}
	// Output:
	// calllog passed
	// mblog passed
}

func ExampleRunSource() {
	const source = `
tables:
  scores:
    families: [f]
    rowkey: ${points}
    cells: {f:player: '${player}'}
data:
  games: [{player: ann, points: 9}, {player: bo, points: 10}]
steps:
  - load: {table: scores, from: games}
  - name: Lowest first
    scan: {table: scores}
    expect:
      records: {from: games, order: [points]}
`
	scenario, err := runner.RunSource(context.Background(), runner.Options{}, "scores.yaml", []byte(source))
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range scenario.Steps {
		fmt.Println(step.Name, step.Status)
		for _, problem := range step.Problems {
			fmt.Printf("line %d: %s: a row is %s\n", problem.Position.Line, problem.Message, problem.Diff.Differences[0].Kind)
		}
	}
	// Output:
	// load scores passed
	// Lowest first failed
	// line 14: the rows differ from those expected: a row is misplaced
}

func ExampleCheck() {
	files, err := runner.Check(context.Background(), runner.Options{Vars: map[string]string{"compression": "BLOCK"}}, "../scenarios/pitfalls/refused-families.yaml")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(files[0].Problems), files[0].Problems[0].Status)
	// Output: 1 invalid
}

func ExampleStartServer() {
	server, err := runner.StartServer(context.Background(), runner.ServerOptions{}, "testdata/serve/users.yaml")
	if err != nil {
		log.Fatal(err)
	}
	client := gohbase.NewClient(server.ZK)
	get, err := hrpc.NewGetStr(context.Background(), "users", "ann")
	if err != nil {
		log.Fatal(err)
	}
	row, err := client.Get(get)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", row.Cells[0].Value)
	client.Close()
	if err := server.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: Oslo
}

// Each file in the directory becomes a subtest, so go test -run TestScenarios/calllog runs one.
func ExampleTest() {
	// In a _test.go file, this is func TestScenarios(t *testing.T).
	_ = func(t *testing.T) {
		runner.Test(t, runner.Options{Target: "local"}, "testdata/scenarios")
	}
}
