package report

import (
	"strings"
	"testing"

	"github.com/hbrun/hbrun/internal/result/analysis"
)

func TestHeatMapShadesIncreaseWithShare(t *testing.T) {
	chart := formatHeatMaps([]*analysis.HeatMap{{StartKeys: []string{"a", "b"}, Shares: [][]float64{{0, 0.1, 0.3, 0.5, 1}, {1, 0.9, 0.7, 0.5, 0}}}})
	if plain := chart.renderPlainText(); !strings.Contains(plain, "│ ░▒▓█│") || !strings.Contains(plain, "│███▓ │") {
		t.Errorf("the shades do not increase with the share:\n%s", plain)
	}
	if colored := chart.renderText(true); !strings.Contains(colored, "\x1b[31m███\x1b[0m") {
		t.Errorf("the cells with the highest share are not red: %q", colored)
	}
}

func TestKeyRangeLabelsShowFirstDifference(t *testing.T) {
	prefix := strings.Repeat(`tenant\x00`, 5)
	labels := formatKeyRangeLabels(&analysis.HeatMap{StartKeys: []string{prefix + "ann", prefix + "bob"}}, 20)
	if !strings.HasSuffix(labels[0], "ann") || !strings.HasSuffix(labels[1], "bob") || getDisplayWidth(labels[0]) > 24 {
		t.Errorf("labels = %q, expected at most 24 columns ending in ann and bob", labels)
	}
}
