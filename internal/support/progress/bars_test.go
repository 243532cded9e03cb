package progress

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// fakeTerminal stores the visible lines. It interprets only the escape sequence that erases the bars.
type fakeTerminal struct {
	mutex sync.Mutex
	lines []string
}

var erasePattern = regexp.MustCompile(`^\r\x1b\[(\d+)A\x1b\[J`)

func (t *fakeTerminal) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	text := string(data)
	if match := erasePattern.FindStringSubmatch(text); match != nil {
		count, _ := strconv.Atoi(match[1])
		t.lines, text = t.lines[:len(t.lines)-count], text[len(match[0]):]
	}
	t.lines = slices.AppendSeq(t.lines, strings.Lines(text))
	return len(data), nil
}

// assertScreenAfter advances the synctest clock by delay, then matches the entire screen against
// pattern.
func (t *fakeTerminal) assertScreenAfter(test *testing.T, delay time.Duration, description, pattern string) {
	test.Helper()
	time.Sleep(delay)
	synctest.Wait()
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if actual := strings.Join(t.lines, ""); !regexp.MustCompile(`^` + pattern + `$`).MatchString(actual) {
		test.Errorf("%s: actual screen %q, expected pattern %q", description, actual, pattern)
	}
}

func newTestBars(out io.Writer) *Bars {
	return &Bars{screen: &screen{out: out, getSize: func() (int, int, error) { return 100, 24, nil }}}
}

func TestBarAppearsOnlyAfterDisplayDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var tty fakeTerminal
		bars := newTestBars(&tty)
		defer bars.Close()
		quick, slow := bars.Start("quick", 10, "rows"), bars.Start("load\x1b\ncalls", 4000, "rows")
		slow.Add(2000)
		tty.assertScreenAfter(t, 400*time.Millisecond, "no bar before displayDelay", ``)
		quick.Done()
		tty.assertScreenAfter(t, 600*time.Millisecond, "the slow task is half done", `load  calls \[=+> +\] 2,000 of 4,000 rows, 2,000/s\n`)
		slow.Done()
		tty.assertScreenAfter(t, 3*refreshInterval, "a finished bar is erased", ``)
	})
}

func TestStatisticsFormatDependsOnUnitAndTotal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var tty fakeTerminal
		bars := newTestBars(&tty)
		defer bars.Close()
		bars.Start("jars", 8e6, "bytes").Add(4e6)
		time.Sleep(refreshInterval)
		bars.Start("scan", 0, "rows").Add(19)
		time.Sleep(refreshInterval)
		bars.Start("wait", 0, "")
		tty.assertScreenAfter(t, 1800*time.Millisecond, "sizes have units, an unknown total has no bar, and a wait shows its time",
			`jars \[.*\] 4.0 MB of 8.0 MB, 2.0 MB/s\nscan +19 rows, 10/s\nwait +1s\n`)
	})
}

func TestWrappedWriterPrintsAboveBars(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var tty fakeTerminal
		var file strings.Builder
		bars := newTestBars(&tty)
		task := bars.Start("load", 10, "rows")
		time.Sleep(time.Second)
		fmt.Fprintln(bars.WrapWriter(&tty), "PASS one")
		fmt.Fprintln(bars.WrapWriter(&file), "PASS two")
		tty.assertScreenAfter(t, 2*refreshInterval, "the bar is redrawn below the text", `PASS one\nload .*\n`)
		if file.String() != "PASS two\n" {
			t.Errorf("redirected stream: actual %q, expected only PASS two", file.String())
		}
		late := bars.Start("late", 10, "rows")
		bars.Close()
		fmt.Fprintln(bars.WrapWriter(&tty), "total")
		tty.assertScreenAfter(t, time.Second, "closing removes the bars of unfinished tasks", `PASS one\ntotal\n`)
		task.Done()
		late.Done()
	})
}

func TestNonTerminalOutputHasNoBars(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log fakeTerminal
		bars := NewBars(&log)
		defer bars.Close()
		defer bars.Start("load", 10, "rows").Done()
		fmt.Fprintln(bars.WrapWriter(&log), "PASS")
		log.assertScreenAfter(t, time.Minute, "a log contains only the text", `PASS\n`)
	})
}

func BenchmarkShortTask(b *testing.B) {
	bars := newTestBars(io.Discard)
	defer bars.Close()
	for b.Loop() {
		task := bars.Start("load", 1, "rows")
		task.Add(1)
		task.Done()
	}
}
