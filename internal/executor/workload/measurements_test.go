package workload

import (
	"bytes"
	"encoding/gob"
	"reflect"
	"testing"
	"time"
)

func TestMergedMeasurementsEqualThoseOfOneRun(t *testing.T) {
	config := &Config{Stages: []Stage{{Duration: time.Second}, {Duration: time.Second}}, HasStages: true, Names: []string{"a", "b"}, Weights: []float64{1, 1}}
	whole, parts := newMeasurements(config), []*Measurements{newMeasurements(config), newMeasurements(config)}
	for i := range 2000 {
		// The first part ends early, so its intervals are narrower.
		for _, m := range []*Measurements{whole, parts[min(i/100, 1)]} {
			m.addSample(Operation{Entry: i % 2, stage: i / 1000, isTimed: true}, Sample{Failed: i%7 == 0}, time.Duration(i*i), time.Duration(i)*time.Millisecond)
		}
	}
	var encoded bytes.Buffer
	var decoded Measurements
	if err := gob.NewEncoder(&encoded).Encode(parts[1]); err != nil {
		t.Fatal(err)
	}
	if err := gob.NewDecoder(&encoded).Decode(&decoded); err != nil {
		t.Fatal(err)
	}
	parts[0].Merge(&decoded)
	if expected, actual := whole.Summarize(config), parts[0].Summarize(config); !reflect.DeepEqual(actual, expected) {
		t.Errorf("expected %+v\nactual %+v", expected, actual)
	}
}
