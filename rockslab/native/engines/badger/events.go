package main

import (
	"fmt"
	"strings"
	"sync/atomic"
)

// events is Badger's logger, since Badger has no other hooks. It logs only that a flush is queued
// and that a compaction has ended, so those two are reported as instants.
type events struct {
	emit    func(object)
	jobs    atomic.Int64
	stalled bool
	failed  atomic.Pointer[error]
}

// span reports the beginning of a job, and returns what reports its end.
func (e *events) span(event string, level int) func() {
	job := e.jobs.Add(1)
	report := func(state string) {
		e.emit(object{"event": event, "state": state, "job": job, "level": level})
	}
	report("begin")
	return func() { report("end") }
}

// noteStall takes what Badger calls a stall: level 0 is full, so memtables cannot be flushed.
func (e *events) noteStall(stalled bool) {
	if stalled && !e.stalled {
		e.emit(object{"event": "stall", "state": "stopped", "cause": "l0_files"})
	} else if e.stalled && !stalled {
		e.emit(object{"event": "stall", "state": "end"})
	}
	e.stalled = stalled
}

// failure is the first error that Badger has logged. It would itself retry, or return no value.
func (e *events) failure() error {
	if err := e.failed.Load(); err != nil {
		return *err
	}
	return nil
}

func (e *events) Errorf(format string, arguments ...any) {
	err := fmt.Errorf("Badger: "+format, arguments...)
	e.failed.CompareAndSwap(nil, &err)
}

func (e *events) Warningf(format string, arguments ...any) {
	if strings.HasPrefix(format, "While running doCompact") {
		e.Errorf(format, arguments...)
	}
}

func (e *events) Infof(string, ...any) {}

func (e *events) Debugf(format string, arguments ...any) {
	if strings.HasPrefix(format, "Flushing memtable") {
		e.span("flush", 0)()
	} else if strings.HasSuffix(format, "Compaction for level: %d DONE") {
		e.span("compaction", arguments[1].(int)+1)()
	}
}
