package main

import (
	"errors"
	"expvar"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/dgraph-io/badger/v4"
)

// store is an open database, and what can be asked of it outside the timed loop.
type store struct {
	db       *badger.DB
	settings *settings
	events   *events
	stop     []func()
	profiler profiler
}

func openStore(config string, emit func(object)) (*store, error) {
	chosen, err := parseSettings(config)
	if err != nil {
		return nil, err
	}
	if chosen.GoMemoryLimit > 0 {
		debug.SetMemoryLimit(chosen.GoMemoryLimit)
	}
	s := &store{settings: chosen, events: &events{emit: emit}}
	return s, s.open()
}

func (s *store) open() (err error) {
	if s.db, err = badger.Open(s.settings.Options.WithLogger(s.events)); err != nil {
		return err
	}
	s.stop = nil
	if s.settings.AdviseRandom {
		if err := adviseRandom(".vlog"); err != nil {
			return err
		}
	}
	if s.settings.ReadOnly {
		return nil
	}
	s.every(5*time.Millisecond, func() {
		s.events.noteStall(s.db.Levels()[0].NumTables >= s.settings.NumLevelZeroTablesStall)
	})
	if seconds := s.settings.GCIntervalS; seconds > 0 {
		s.every(time.Duration(seconds*float64(time.Second)), func() { s.collectOneFile() })
	}
	return nil
}

// adviseRandom finds the mappings in the kernel's list, since Badger does not give them out.
func adviseRandom(suffix string) error {
	mappings, err := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(mappings)) {
		var start, end uintptr
		if _, bad := fmt.Sscanf(line, "%x-%x", &start, &end); bad != nil || !strings.HasSuffix(line, suffix+"\n") {
			continue
		}
		if _, _, errno := syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_RANDOM); errno != 0 {
			return errno
		}
	}
	return err
}

// every repeats the work on a goroutine until the database closes.
func (s *store) every(period time.Duration, work func()) {
	ticker, stop := time.NewTicker(period), make(chan struct{})
	s.stop = append(s.stop, func() { stop <- struct{}{} })
	go func() {
		for {
			select {
			case <-ticker.C:
				work()
			case <-stop:
				return
			}
		}
	}()
}

func (s *store) close() error {
	for _, stop := range s.stop {
		stop()
	}
	return s.db.Close()
}

func (s *store) command(name string) (object, error) {
	if err := s.events.failure(); err != nil {
		return nil, err
	}
	switch name {
	case "options":
		return s.settings.inEffect(), nil
	case "gauges":
		return s.gauges(), nil
	case "statistics":
		return statistics(), nil
	case "levels":
		return s.levels(), nil
	case "speeds":
		return object{}, nil
	case "drain":
		return object{}, s.drain()
	case "profile end":
		return s.profiler.end()
	}
	if kind, ok := strings.CutPrefix(name, "profile "); ok {
		return object{}, s.profiler.start(kind)
	}
	return nil, fmt.Errorf("Badger has no command %s", name)
}

func (s *store) gauges() object {
	levels, pending := s.db.Levels(), int64(0)
	for _, level := range levels {
		if level.Score >= 1 {
			pending += max(level.Size-level.TargetSize, 0)
		}
	}
	gauges := object{"l0_files": levels[0].NumTables, "pending_compaction_bytes": pending}
	if s.settings.NumCompactors == 0 && levels[0].NumTables >= s.settings.NumLevelZeroTablesStall {
		gauges["stuck"] = "With num_compactors=0, raise num_level_zero_tables_stall."
	}
	return gauges
}

// statistics gives Badger's plain counters, such as badger.read_num_vlog.
func statistics() object {
	counters := object{}
	expvar.Do(func(variable expvar.KeyValue) {
		name, ours := strings.CutPrefix(variable.Key, "badger_")
		if counter, plain := variable.Value.(*expvar.Int); ours && plain {
			counters["badger."+name] = counter.Value()
		}
	})
	return counters
}

func (s *store) levels() object {
	sizes := object{}
	for _, level := range s.db.Levels() {
		if level.NumTables > 0 {
			sizes[strconv.Itoa(level.Level)] = object{"files": level.NumTables, "bytes": level.Size}
		}
	}
	return sizes
}

func (s *store) drain() error {
	if err := s.settle(); err != nil || s.settings.GCRatio == 0 || s.settings.GCIntervalS > 0 {
		return err
	}
	for s.collectOneFile() {
	}
	return s.settle()
}

// settle flushes the memtables and waits until no compaction is due. Closing is Badger's only way
// to flush, and to wait for a compaction that has begun.
func (s *store) settle() error {
	due := func() bool {
		isDue := func(level badger.LevelInfo) bool { return level.Score >= 1 }
		return s.settings.NumCompactors > 0 && slices.ContainsFunc(s.db.Levels(), isDue)
	}
	for again := true; again; again = due() {
		for due() && s.events.failure() == nil {
			time.Sleep(time.Millisecond)
		}
		if err := errors.Join(s.events.failure(), s.close()); err != nil {
			return err
		}
		if err := s.open(); err != nil {
			return err
		}
	}
	return nil
}

// collectOneFile rewrites the value-log file with the most garbage, if any has enough.
func (s *store) collectOneFile() bool {
	defer s.events.span("gc", 0)()
	err := s.db.RunValueLogGC(s.settings.GCRatio)
	if err != nil && !errors.Is(err, badger.ErrNoRewrite) && !errors.Is(err, badger.ErrRejected) {
		s.events.Errorf("value-log GC: %v", err)
	}
	return err == nil
}
