// Package interleave runs concurrent tasks one at a time, in an order that follows from a seed.
//
// Each task is a coroutine that pauses before each of its calls, for a random period of logical time.
// The order therefore depends neither on the number of cores nor on the speed of the machine.
package interleave

import (
	"container/heap"
	"context"
	"iter"
	"math"
	"time"

	"github.com/hbrun/hbrun/internal/support/panics"
	"github.com/hbrun/hbrun/internal/support/random"
)

const (
	// tick is the logical time of a call. It is shorter than a call takes, so that other tasks make at
	// least as many calls during a Sleep as they would in real time.
	tick = 100 * time.Nanosecond
	// maxWriteTicks limits the delay of a write in a long iteration.
	maxWriteTicks = 8
	maxYieldDelay = (maxWriteTicks + 1) * tick
	// pollInterval is how soon a sleeping task is canceled while no task can run.
	pollInterval = 10 * time.Millisecond
)

// A scheduler is used only by the task that is running, or by Run between tasks, so it needs no lock.
type scheduler struct {
	stream random.Stream
	now    time.Duration
	queue  taskQueue
	// While outsideCount tasks are in RunOutside, now advances with real time, which was last read at
	// lastRealTime. A task is sent to returned when its function has finished.
	outsideCount int
	lastRealTime time.Time
	returned     chan *Task
}

// A Task is a sequence of calls. Only the task itself may call its methods.
type Task struct {
	scheduler *scheduler
	parent    *Task
	resume    func() (struct{}, bool)
	pause     func(struct{}) bool
	// due is the logical time at which the task continues.
	due time.Duration
	// sleepCtx is set during Sleep.
	sleepCtx context.Context
	// callCount is the number of calls in the current iteration, up to maxWriteTicks.
	callCount  int
	childCount int
}

// Run runs count tasks, and returns when all of them have finished. If parent is not nil, it is the
// calling task, and they are also interleaved with the tasks of its scheduler.
func Run(parent *Task, seed random.Key, count int, run func(task *Task, index int)) {
	s := &scheduler{stream: random.Stream(seed), returned: make(chan *Task, count)}
	if parent != nil {
		s, parent.childCount = parent.scheduler, count
	}
	for index := range count {
		task := &Task{scheduler: s, parent: parent}
		// Every task runs to its end, which releases its coroutine.
		task.resume, _ = iter.Pull(func(pause func(struct{}) bool) {
			task.pause = pause
			run(task, index)
			task.notifyParent()
		})
		s.enqueueTask(task, 0)
	}
	if parent != nil {
		parent.pause(struct{}{})
		return
	}
	for len(s.queue) > 0 || s.outsideCount > 0 {
		if s.outsideCount == 0 || s.waitInRealTime() {
			task := heap.Pop(&s.queue).(*Task)
			s.now = max(s.now, task.due)
			task.resume()
		}
	}
}

func (t *Task) notifyParent() {
	if t.parent == nil {
		return
	}
	t.parent.childCount--
	if t.parent.childCount == 0 {
		t.scheduler.enqueueTask(t.parent, 0)
	}
}

func (s *scheduler) enqueueTask(task *Task, delay time.Duration) {
	const maxTime = math.MaxInt64 / 2 // leaves room for the calls that follow a sleep of centuries
	task.due = s.now + min(delay, max(maxTime-s.now, maxYieldDelay))
	heap.Push(&s.queue, task)
}

// waitInRealTime reports whether the first task of the queue can run. A sleep is not skipped while a
// task is in RunOutside, because the sleeping task may be waiting for the result.
func (s *scheduler) waitInRealTime() bool {
	realTime := time.Now()
	s.now, s.lastRealTime = s.now+realTime.Sub(s.lastRealTime), realTime
	delay := pollInterval
	if len(s.queue) > 0 {
		delay = min(delay, s.queue[0].due-s.now)
	}
	if len(s.returned) == 0 && delay <= maxYieldDelay {
		return true
	}
	select {
	case task := <-s.returned:
		s.outsideCount--
		s.enqueueTask(task, 0)
	case <-time.After(max(delay, maxYieldDelay)):
		s.wakeCanceledTasks()
	}
	return false
}

func (s *scheduler) wakeCanceledTasks() {
	for _, task := range s.queue {
		if task.sleepCtx != nil && task.sleepCtx.Err() != nil {
			task.due = s.now
		}
	}
	heap.Init(&s.queue)
}

// WakeCanceledTasks ends the sleeps whose context has been canceled.
func (t *Task) WakeCanceledTasks() { t.scheduler.wakeCanceledTasks() }

// BeginIteration starts a sequence of calls that is independent of the task's earlier calls.
func (t *Task) BeginIteration() { t.callCount = 0 }

// Yield lets other tasks run before a call. A call is delayed by less than a tick, and a write by one more
// tick for each earlier call of its iteration. If several tasks run the same steps, all of them have
// therefore made the calls that precede a write before the first one makes that write.
func (t *Task) Yield(isWrite bool) {
	s := t.scheduler
	delay := time.Duration(s.stream.NextBelow(uint64(tick)))
	if isWrite {
		delay += time.Duration(t.callCount) * tick
	}
	t.callCount = min(t.callCount+1, maxWriteTicks)
	s.enqueueTask(t, delay)
	t.pause(struct{}{})
}

// GetTime returns the logical time.
func (t *Task) GetTime() time.Duration { return t.scheduler.now }

// Sleep pauses for duration in logical time, which skips ahead when all tasks are sleeping.
func (t *Task) Sleep(ctx context.Context, duration time.Duration) error {
	if ctx.Err() == nil {
		t.sleepCtx = ctx
		t.scheduler.enqueueTask(t, duration)
		t.pause(struct{}{})
		t.sleepCtx = nil
	}
	return context.Cause(ctx)
}

// RunOutside calls run on another goroutine, while other tasks continue. It is for work that takes real
// time, and makes the order of the tasks depend on that time. run must not use the task.
func (t *Task) RunOutside(run func() error) (err error) {
	s := t.scheduler
	if s.outsideCount == 0 {
		s.lastRealTime = time.Now()
	}
	s.outsideCount++
	go func() {
		defer func() { s.returned <- t }()
		defer panics.RecoverError(&err)
		err = run()
	}()
	t.pause(struct{}{})
	return err
}

// A taskQueue implements heap.Interface, ordered by due.
type taskQueue []*Task

func (q taskQueue) Len() int           { return len(q) }
func (q taskQueue) Less(i, j int) bool { return q[i].due < q[j].due }
func (q taskQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *taskQueue) Push(task any)     { *q = append(*q, task.(*Task)) }

func (q *taskQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
