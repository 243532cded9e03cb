package target

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestVirtualClockAdvancesOnSleep(t *testing.T) {
	var clock VirtualClock
	if err := clock.Sleep(t.Context(), 24*time.Hour); err != nil || time.Until(clock.Now()) < 23*time.Hour {
		t.Errorf("after Sleep(24h): time %v, error %v; expected a time 24h ahead", clock.Now(), err)
	}
}

func TestSleepReturnsCancellationCause(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("interrupted")
	cancel(cause)
	for _, clock := range []Clock{&VirtualClock{}, WallClock{}} {
		if err := clock.Sleep(ctx, time.Hour); !errors.Is(err, cause) {
			t.Errorf("%T: actual error %v, expected %v", clock, err, cause)
		}
	}
}
