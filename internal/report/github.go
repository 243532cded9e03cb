package report

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hbrun/hbrun/internal/result"
)

// WriteAnnotations writes a GitHub Actions annotation for each problem, warning and skipped check
// of scenario, in a single write.
func WriteAnnotations(w io.Writer, scenario *result.Scenario) {
	var commands strings.Builder
	annotate := func(level, title string, problem result.Problem) {
		problem.Position.File = cmp.Or(problem.Position.File, scenario.File)
		commands.WriteString(formatAnnotation(level, title, problem))
	}
	for _, step := range scenario.Steps {
		title := formatScenarioName(scenario) + ": " + step.Name
		for _, check := range step.SkippedChecks {
			check.Message = "skipped check: " + check.Message
			annotate("notice", title, check)
		}
		for _, problem := range slices.Concat(step.Warnings, step.Problems) {
			annotate(getAnnotationLevel(problem), title, problem)
		}
	}
	for _, problem := range scenario.Problems {
		annotate(getAnnotationLevel(problem), formatScenarioName(scenario), problem)
	}
	if commands.Len() > 0 {
		fmt.Fprint(w, commands.String())
	}
}

// WriteRunAnnotations writes an annotation for each warning that belongs to no scenario.
func WriteRunAnnotations(w io.Writer, run *result.Run) {
	for _, warning := range run.Warnings {
		fmt.Fprint(w, formatAnnotation("warning", warning.Position.File, warning))
	}
}

func getAnnotationLevel(problem result.Problem) string {
	if problem.Status == result.Passed {
		return "warning"
	}
	return "error"
}

func formatAnnotation(level, title string, problem result.Problem) string {
	return fmt.Sprintf("::%s %s::%s\n", level, formatAnnotationProperties(title, problem.Position), formatAnnotationMessage(problem))
}

func formatAnnotationProperties(title string, position result.Position) string {
	properties := "file=" + escapeProperty(getWorkspacePath(position.File))
	if position.Line > 0 {
		properties += ",line=" + strconv.Itoa(position.Line)
		if position.Column > 0 {
			properties += ",col=" + strconv.Itoa(position.Column)
		}
	}
	return properties + ",title=" + escapeProperty(truncateText(title, maxSourceLength))
}

// formatAnnotationMessage omits the source line, because GitHub displays the message next to it.
func formatAnnotationMessage(problem result.Problem) string {
	labeled := labeledProblem{Problem: problem}
	s := append(styledText{{normalStyle.newSpan(labeled.FormatMessage())}}, labeled.formatDetails()...)
	if problem.Diff != nil {
		s.addParagraph(0, formatDiff(problem.Diff))
	}
	return strings.NewReplacer("%", "%25", "\n", "%0A").Replace(s.renderPlainText())
}

func escapeProperty(text string) string {
	return strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C").Replace(escapeUnprintable(text))
}

// getWorkspacePath returns file relative to $GITHUB_WORKSPACE if it is inside that directory.
func getWorkspacePath(file string) string {
	workspace := os.Getenv("GITHUB_WORKSPACE")
	if absolute, err := filepath.Abs(file); err == nil && workspace != "" {
		if relative, err := filepath.Rel(workspace, absolute); err == nil && filepath.IsLocal(relative) {
			file = relative
		}
	}
	return filepath.ToSlash(filepath.Clean(file))
}
