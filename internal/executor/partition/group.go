// Package partition lets several processes execute one run together. It has the membership, the
// barriers and the merging of results, and does not know what a step does.
//
// The process with index 0 is the leader, and the others are followers. All state is in ephemeral
// entries of the cluster's ZooKeeper, so a killed run leaves none behind.
package partition

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hbrun/hbrun/internal/target"
)

// MaxCount is the maximum number of processes of a run.
const MaxCount = 256

// DefaultJoinTimeout is how long a process waits for the others to start, by default.
const DefaultJoinTimeout = 2 * time.Minute

// mismatchDelay is how long the leader waits after a mismatch, so that processes that are still starting receive the error.
const mismatchDelay = 5 * time.Second

// Options identify a process within a run.
type Options struct {
	RunID string
	// Index is from 0 to Count-1.
	Index, Count int
	JoinTimeout  time.Duration
	Settings     Settings
}

// Settings are values that must be equal in all processes. A key is a noun phrase for error messages.
type Settings map[string]string

// A MismatchError means that the processes were not started for the same run.
type MismatchError struct{ Message string }

func (e *MismatchError) Error() string { return e.Message }

// describeMismatch returns "" if the settings of the process with that index equal those of the leader.
func describeMismatch(leader, other Settings, index int) string {
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(leader)), slices.Sorted(maps.Keys(other))) {
		if leader[name] != other[name] {
			return fmt.Sprintf("partitions 1 and %d differ in %s; start all processes with the same files and flags, except for the I of --partition", index+1, name)
		}
	}
	return ""
}

// A member is the data of the entry that exists while a process takes part.
type member struct {
	// ID is unique to the process, so that it never reads the messages of an earlier run with the same RunID.
	ID       string
	Settings Settings
}

// A roster is the leader's first message. Either Mismatch or Failure is set, or the run starts.
type roster struct {
	MemberIDs         []string
	Mismatch, Failure string
}

// A Group is the membership of one process. Its methods are not safe for concurrent use.
type Group struct {
	Options
	coordinator target.Coordinator
	store       target.EphemeralStore
	memberIDs   []string
	// memberContexts has a context for each process, which is canceled when that process is gone.
	memberContexts []context.Context
	// lifetimeCtx is not canceled by an interrupt, because the processes then still merge their results.
	lifetimeCtx   context.Context
	cancel        context.CancelFunc
	goroutines    sync.WaitGroup
	deletions     sync.WaitGroup
	entryNames    []string // of this process's messages
	scenarioCount int
	isReporter    bool
}

// JoinGroup returns when all processes have joined. The caller must call Leave, also after an error.
func JoinGroup(ctx context.Context, coordinator target.Coordinator, options Options) (*Group, error) {
	g := &Group{Options: options, coordinator: coordinator, isReporter: options.Index == 0, memberIDs: make([]string, options.Count), memberContexts: make([]context.Context, options.Count)}
	g.lifetimeCtx, g.cancel = context.WithCancel(context.WithoutCancel(ctx))
	g.Settings = maps.Clone(options.Settings)
	g.Settings["the N of --partition"] = strconv.Itoa(g.Count)
	store, err := coordinator.GetEphemeralStore()
	if err != nil {
		return g, err
	}
	g.memberIDs[g.Index] = rand.Text()
	data, err := encodeMessage(member{g.memberIDs[g.Index], g.Settings})
	if err == nil {
		err = store.CreateEntry(ctx, g.getMemberEntry(g.Index), data)
	}
	if errors.Is(err, target.ErrEntryExists) {
		err = &MismatchError{fmt.Sprintf("another process is partition %d of the run %q; give each process its own --partition, and each run its own --run-id (that of a killed run is in use for 30 seconds)", g.Index+1, g.RunID)}
	}
	if err != nil {
		return g, err
	}
	g.store = store
	joinRun := g.waitForLeader
	if g.IsLeader() {
		joinRun = g.waitForFollowers
	}
	joined, err := joinRun(ctx)
	switch {
	case err != nil:
		return g, err
	case joined.Mismatch != "":
		return g, &MismatchError{joined.Mismatch}
	case joined.Failure != "":
		return g, errors.New(joined.Failure)
	}
	g.memberIDs = joined.MemberIDs
	for index, memberCtx := range g.memberContexts {
		if memberCtx == nil {
			g.watchMember(index)
		}
	}
	return g, nil
}

// IsLeader reports whether this process has the index 0.
func (g *Group) IsLeader() bool { return g.Index == 0 }

// IsReporter reports whether this process merged the results of the last scenario.
func (g *Group) IsReporter() bool { return g.isReporter }

func (g *Group) getMemberEntry(index int) string { return g.RunID + "@" + strconv.Itoa(index+1) }

func (g *Group) readMember(ctx context.Context, index int) (member, error) {
	data, err := g.store.WaitForEntry(ctx, g.getMemberEntry(index))
	if err != nil {
		return member{}, err
	}
	return decodeMessage[member](data)
}

func (g *Group) watchMember(index int) {
	ctx, cancel := context.WithCancelCause(g.lifetimeCtx)
	g.memberContexts[index] = ctx
	g.goroutines.Go(func() {
		err := g.store.WaitForDeletion(ctx, g.getMemberEntry(index))
		if err == nil {
			err = fmt.Errorf("partition %d/%d was killed or lost its ZooKeeper session", index+1, g.Count)
		}
		cancel(err)
	})
}

func (g *Group) formatJoinTimeout(partitions ...string) string {
	return fmt.Sprintf("partition %s of the run %q did not start within the --join-timeout of %s; start all %d processes with the same --run-id and --target",
		strings.Join(partitions, ", "), g.RunID, g.JoinTimeout, g.Count)
}

func (g *Group) waitForFollowers(ctx context.Context) (roster, error) {
	const pollInterval = 50 * time.Millisecond
	joined, deadline := roster{MemberIDs: g.memberIDs}, time.Now().Add(g.JoinTimeout)
	for {
		mismatch, err := g.registerFollowers(ctx)
		if err != nil {
			return joined, err
		}
		if joined.Mismatch == "" && mismatch != "" {
			joined.Mismatch, deadline = mismatch, time.Now().Add(min(mismatchDelay, time.Until(deadline)))
		}
		var missing []string
		for index, id := range g.memberIDs {
			if id == "" {
				missing = append(missing, strconv.Itoa(index+1))
			}
		}
		if len(missing) > 0 && time.Now().After(deadline) {
			joined.Failure = g.formatJoinTimeout(missing...)
		}
		if len(missing) == 0 || joined.Failure != "" {
			return joined, g.publishMessage("roster", joined)
		}
		if err := (target.WallClock{}).Sleep(ctx, pollInterval); err != nil {
			return joined, err
		}
	}
}

// registerFollowers records the processes that have joined since its previous call, and forgets those that have left.
func (g *Group) registerFollowers(ctx context.Context) (mismatch string, _ error) {
	const readTimeout = 5 * time.Second
	prefix := g.RunID + "@"
	names, err := g.store.ListEntries(ctx, prefix)
	if err != nil {
		return "", err
	}
	for index := 1; index < MaxCount; index++ {
		isExpected := index < g.Count
		if isExpected && g.memberIDs[index] != "" && g.memberContexts[index].Err() != nil {
			g.memberIDs[index] = ""
		}
		if isExpected && g.memberIDs[index] != "" || !slices.Contains(names, g.getMemberEntry(index)) {
			continue
		}
		readCtx, cancel := context.WithTimeout(ctx, readTimeout)
		follower, err := g.readMember(readCtx, index)
		cancel()
		if errors.Is(err, context.DeadlineExceeded) {
			continue // it left after ListEntries
		} else if err != nil {
			return "", err
		}
		if mismatch == "" {
			mismatch = describeMismatch(g.Settings, follower.Settings, index)
		}
		if isExpected {
			g.memberIDs[index] = follower.ID
			g.watchMember(index)
		}
	}
	return mismatch, nil
}

func (g *Group) waitForLeader(ctx context.Context) (roster, error) {
	joinCtx, cancel := context.WithTimeoutCause(ctx, g.JoinTimeout, errors.New(g.formatJoinTimeout("1")))
	defer cancel()
	for {
		leader, err := g.readMember(joinCtx, 0)
		if err != nil {
			return roster{}, err
		}
		g.memberIDs[0] = leader.ID
		g.watchMember(0)
		rosterCtx, cancelRoster := context.WithTimeoutCause(ctx, g.JoinTimeout+mismatchDelay, errors.New(g.formatJoinTimeout("2 or a later one")))
		joined, err := g.receiveMessage[roster](rosterCtx, 0, "roster")
		cancelRoster()
		if mismatch := describeMismatch(leader.Settings, g.Settings, g.Index); mismatch != "" {
			return roster{Mismatch: mismatch}, nil
		}
		if err != nil && g.memberContexts[0].Err() == nil || slices.Contains(joined.MemberIDs, g.memberIDs[g.Index]) {
			return joined, err
		}
		// That leader has ended, or belongs to an earlier run with the same RunID.
		select {
		case <-g.memberContexts[0].Done():
		case <-joinCtx.Done():
			return roster{}, context.Cause(joinCtx)
		}
	}
}

// Leave deletes this process's entries. The reporter first waits until the others have read its last message.
func (g *Group) Leave() {
	const timeout = 10 * time.Second
	defer g.goroutines.Wait()
	defer g.cancel()
	if g.store == nil {
		return
	}
	if g.isReporter && len(g.entryNames) > 0 {
		ctx, cancel := context.WithTimeout(g.lifetimeCtx, timeout)
		defer cancel()
		for index, memberCtx := range g.memberContexts {
			if index != g.Index && memberCtx != nil {
				select {
				case <-memberCtx.Done():
				case <-ctx.Done():
				}
			}
		}
	}
	g.entryNames = append(g.entryNames, g.getMemberEntry(g.Index))
	g.deleteMessages()
	g.deletions.Wait()
}
