package spec

import "gopkg.in/yaml.v3"

// A Workload runs a weighted mix of steps.
type Workload struct {
	Origin
	Operations  *Template        `key:"operations" doc:"The number of measured operations."`
	Duration    *Template        `key:"duration" doc:"The duration of the measurement."`
	Workers     *Template        `key:"workers" doc:"The number of concurrent workers. The default is 1."`
	Rate        *Template        `key:"rate" doc:"Operations per second. By default, each worker starts an operation when its previous one completes."`
	Warmup      *Template        `key:"warmup" doc:"The duration of an initial phase whose operations are checked but not measured."`
	Stages      []*WorkloadStage `key:"stages" doc:"Consecutive periods, each with its own rate and result. An alternative to operations, duration and rate."`
	MaxErrors   *Template        `key:"max_errors" doc:"The number of operations that may fail with a transient error. The default is 0."`
	Consistency *Template        `key:"consistency" doc:"Record the reads and writes of each row, and check that they are linearizable." values:"linearizable"`
	Mix         Mix              `key:"mix,required" doc:"Named steps, each with a weight."`
}

// A WorkloadStage is a period of a workload.
type WorkloadStage struct {
	Origin
	Duration *Template `key:"duration,required" doc:"The duration of the stage."`
	Rate     *Template `key:"rate" doc:"Operations per second. By default, each worker starts an operation when its previous one completes."`
}

// A Mix is written as a mapping of names to steps, or as a list of steps with names.
type Mix Named[*Step]

func (m *Mix) decodeNode(d *decoder, node *yaml.Node) {
	if node.Kind != yaml.SequenceNode {
		*m = Mix(d.decodeAs[Named[*Step]](node))
		return
	}
	named := map[string]bool{}
	for _, step := range d.decodeAs[[]*Step](node) {
		switch {
		case step.Name == nil:
			d.reportDiagnostic(step.NewDiagnostic("each step of a mix needs a name"))
		case named[step.Name.Text]:
			d.reportDiagnostic(step.Name.NewDiagnostic("the mix has two steps named %q", step.Name.Text))
		default:
			named[step.Name.Text] = true
			*m = append(*m, Entry[*Step]{Name: &Name{Pos: step.Name.Pos, Text: step.Name.Text}, Value: step})
		}
	}
}

func (*Mix) buildSchema(b *schemaBuilder) *jsonSchema {
	return newAnyOfSchema(b.buildSchemaOf[Named[*Step]](), b.buildSchemaOf[[]*Step]())
}
