package progress

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

const (
	// displayDelay is how long a task must run before its bar is displayed.
	displayDelay    = 500 * time.Millisecond
	refreshInterval = 100 * time.Millisecond
	barWidth        = 24
	labelWidth      = 32
)

// Bars is a Reporter that draws a progress bar for each task that runs longer than displayDelay.
type Bars struct {
	screen *screen // nil if the output is not a terminal

	mutex     sync.Mutex
	container *mpb.Progress // nil until the first bar is displayed
	isClosed  bool
}

// NewBars returns a Bars that draws on w if w is a terminal with cursor control, and otherwise writes
// nothing.
func NewBars(w io.Writer) *Bars {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" || !term.IsTerminal(int(file.Fd())) {
		return &Bars{}
	}
	return &Bars{screen: &screen{out: w, getSize: func() (int, int, error) { return term.GetSize(int(file.Fd())) }}}
}

// Start begins a task. A task that ends within displayDelay costs only a timer.
func (b *Bars) Start(label string, total int64, unit string) Task {
	if b.screen == nil {
		return None{}
	}
	t := &task{bars: b, label: label, total: total, unit: unit, startTime: time.Now()}
	t.timer = time.AfterFunc(displayDelay, t.showBar)
	return t
}

// WrapWriter wraps a stream that may share the terminal, so that complete lines written to it appear
// above the bars.
func (b *Bars) WrapWriter(out io.Writer) io.Writer {
	if b.screen == nil {
		return out
	}
	return interleavedWriter{b.screen, out}
}

// Close erases the bars. Tasks and writers from WrapWriter remain safe to use.
func (b *Bars) Close() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.isClosed = true
	if b.container != nil {
		b.container.Shutdown()
		b.screen.clearFrame()
	}
}

type task struct {
	bars        *Bars
	label, unit string
	total       int64
	startTime   time.Time
	timer       *time.Timer
	count       atomic.Int64

	// Guarded by bars.mutex.
	bar    *mpb.Bar
	isDone bool
}

func (t *task) Add(units int64) { t.count.Add(units) }

func (t *task) Done() {
	if t.timer.Stop() {
		return
	}
	t.bars.mutex.Lock()
	defer t.bars.mutex.Unlock()
	t.isDone = true
	if t.bar != nil {
		t.bar.Abort(true)
	}
}

func (t *task) showBar() {
	b := t.bars
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if t.isDone || b.isClosed {
		return
	}
	if b.container == nil {
		b.container = mpb.New(mpb.WithConsoleWriter(b.screen), mpb.WithRefreshRate(refreshInterval))
	}
	// Add fails only if the terminal is closed. The task then has no bar.
	t.bar, _ = b.container.Add(0, t.newFiller(), mpb.BarWidth(barWidth),
		mpb.PrependDecorators(decor.Name(sanitizeLabel(t.label), decor.WCSyncWidthR)),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return t.formatStatistics() })))
}

// newFiller returns a filler that reads t.count on each refresh, so Add does not synchronize with mpb.
func (t *task) newFiller() mpb.BarFiller {
	if t.total <= 0 {
		return mpb.NopStyle().Build()
	}
	bar := mpb.BarStyle().Padding(" ").Build()
	return mpb.BarFillerFunc(func(w io.Writer, state decor.Statistics) error {
		state.Total, state.Current = t.total, min(t.count.Load(), t.total)
		return bar.Fill(w, state)
	})
}

// formatStatistics returns, for example, "250,000 of 1,000,000 rows, 310,000/s".
func (t *task) formatStatistics() string {
	count, elapsed := t.count.Load(), time.Since(t.startTime)
	if count == 0 && t.total <= 0 {
		return elapsed.Truncate(time.Second).String()
	}
	formatCount, unit := humanize.Comma, " "+t.unit
	if t.unit == "bytes" {
		formatCount, unit = func(size int64) string { return humanize.Bytes(uint64(size)) }, ""
	}
	text := formatCount(count)
	if t.total > 0 {
		text += " of " + formatCount(t.total)
	}
	return fmt.Sprintf("%s%s, %s/s", text, unit, formatCount(int64(float64(count)/elapsed.Seconds())))
}

// sanitizeLabel replaces control characters with spaces and truncates label to labelWidth.
func sanitizeLabel(label string) string {
	return runewidth.Truncate(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, label), labelWidth, "…")
}

// screen is the console writer for mpb. Unlike mpb's default, it can erase the bars while another
// stream writes to the terminal.
type screen struct {
	bytes.Buffer // the frame that mpb is composing
	getSize      func() (width, height int, err error)

	mutex sync.Mutex
	out   io.Writer
	frame string // the frame that is currently displayed
}

func (s *screen) IsTerminal() bool { return true }

func (s *screen) GetTermSize() (width, height int, err error) {
	width, height, err = s.getSize()
	if width <= 0 || height <= 0 { // a pseudo-terminal reports 0 until its size is set
		width, height = 80, 24
	}
	// A full-width line wraps on some terminals, and the cursor occupies one line.
	return width - 1, height - 1, err
}

func (s *screen) Flush(int) error {
	defer s.Reset()
	return s.drawFrame(s.String())
}

func (s *screen) clearFrame() { _ = s.drawFrame("") }

func (s *screen) drawFrame(frame string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.replaceFrame(frame)
}

func (s *screen) replaceFrame(frame string) error {
	if frame == s.frame {
		return nil
	}
	eraseSequence := ""
	if lineCount := strings.Count(s.frame, "\n"); lineCount > 0 {
		eraseSequence = fmt.Sprintf("\r\x1b[%dA\x1b[J", lineCount)
	}
	s.frame = frame
	_, err := io.WriteString(s.out, eraseSequence+frame)
	return err
}

type interleavedWriter struct {
	screen *screen
	out    io.Writer
}

// Write erases the bars and writes text. The next refresh redraws the bars of unfinished tasks.
func (w interleavedWriter) Write(text []byte) (int, error) {
	w.screen.mutex.Lock()
	defer w.screen.mutex.Unlock()
	_ = w.screen.replaceFrame("") // write text even if the terminal is closed
	return w.out.Write(text)
}
