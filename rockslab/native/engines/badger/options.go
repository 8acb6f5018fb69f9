package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
)

type object = map[string]any

// settings are Badger's options and a few of ours. Each field is an option, named in snake case.
type settings struct {
	badger.Options
	// PrefetchSize is how many values a scan fetches ahead, each on a goroutine. Zero for none.
	PrefetchSize int
	// GCRatio asks for value-log GC of the files in which this share is garbage. It runs in the
	// drain or, if GCIntervalS is set, on one file at that interval.
	GCRatio     float64
	GCIntervalS float64
	// AdviseRandom turns off the kernel's read-ahead on the value-log files that exist on opening.
	// Badger maps them without advice, so a page fault reads the device's whole read-ahead window.
	AdviseRandom bool
	// GoMemoryLimit is GOMEMLIMIT in bytes: Go's collector works harder near it. Zero for none.
	GoMemoryLimit int64
}

// rockslab decides where files go and what is logged, and records every option in the clear.
var reserved = []string{"dir", "value_dir", "in_memory", "logger", "encryption_key"}

var compressions = []string{options.None: "none", options.Snappy: "snappy", options.ZSTD: "zstd"}

var wordEnd = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z]{2,})([A-Z][a-z])`)

func snakeCase(name string) string {
	return strings.ToLower(wordEnd.ReplaceAllString(name, "${1}${3}_${2}${4}"))
}

// fields gives each option's place in s, by name.
func (s *settings) fields() map[string]reflect.Value {
	all, found := reflect.ValueOf(s).Elem(), map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(all.Type()) {
		name := snakeCase(field.Name)
		if field.IsExported() && !field.Anonymous && !slices.Contains(reserved, name) {
			found[name] = all.FieldByIndex(field.Index)
		}
	}
	return found
}

type unknownOption string

func (name unknownOption) Error() string { return "unknown Badger option " + string(name) }

func parseSettings(config string) (*settings, error) {
	var request struct {
		Options map[string]json.RawMessage
		Path    string
	}
	if err := json.Unmarshal([]byte(config), &request); err != nil {
		return nil, err
	}
	s := &settings{Options: badger.DefaultOptions(request.Path).WithLogger(nil)}
	fields := s.fields()
	for _, asked := range slices.Sorted(maps.Keys(request.Options)) {
		value := request.Options[asked]
		if slices.Contains(reserved, asked) {
			return nil, fmt.Errorf("Badger option %s: rockslab sets that itself; see rl.Host", asked)
		}
		field, known := fields[asked]
		if !known {
			return nil, unknownOption(asked)
		}
		if err := set(field, value); err != nil {
			return nil, fmt.Errorf("Badger option %s=%s: %w", asked, value, err)
		}
	}
	if s.GCRatio < 0 || s.GCRatio >= 1 || (s.GCIntervalS != 0 && (s.GCRatio == 0 || s.GCIntervalS < 0.001)) {
		return nil, fmt.Errorf("Badger's GC needs a gc_ratio between 0 and 1, and a gc_interval_s of 0.001 or more")
	}
	// Badger would end the process, and say only that an assertion failed.
	if s.NumLevelZeroTablesStall <= s.NumLevelZeroTables {
		return nil, fmt.Errorf("Badger needs num_level_zero_tables_stall (%d) above num_level_zero_tables (%d)", s.NumLevelZeroTablesStall, s.NumLevelZeroTables)
	}
	return s, nil
}

func set(field reflect.Value, value json.RawMessage) error {
	if _, isCompression := field.Interface().(options.CompressionType); isCompression {
		number := slices.Index(compressions, strings.ToLower(strings.Trim(string(value), `"`)))
		if number < 0 {
			return fmt.Errorf("expected one of %s", strings.Join(compressions, ", "))
		}
		field.SetUint(uint64(number))
	} else if string(value) == "null" || json.Unmarshal(value, field.Addr().Interface()) != nil {
		return fmt.Errorf("expected a value of type %s", field.Kind())
	}
	return nil
}

func (s *settings) inEffect() object {
	values := object{}
	for name, field := range s.fields() {
		values[name] = fmt.Sprint(field.Interface())
	}
	values["compression"] = compressions[s.Compression]
	return values
}

// describe replies to rl_describe.
func describe(config string) (object, error) {
	s, err := parseSettings(config)
	if name, ok := err.(unknownOption); ok {
		names := slices.Sorted(maps.Keys(new(settings).fields()))
		return object{"unknown_option": name, "option_names": names}, nil
	} else if err != nil {
		return nil, err
	}
	batchBytes, err := openInMemory(s.Options)
	if err != nil {
		return nil, fmt.Errorf("Badger refuses these options: %w", err)
	}

	layout := s.inEffect()
	for _, onlyForReading := range []string{"advise_random", "go_memory_limit", "block_cache_size", "index_cache_size", "prefetch_size", "read_only", "sync_writes"} {
		delete(layout, onlyForReading)
	}
	facts := object{
		"version":            badgerVersion(),
		"features":           object{"go": runtime.Version()},
		"durability":         "logged",
		"compresses":         s.Compression != options.None,
		"profiles_itself":    true,
		"can_snapshot":       true,
		"read_only":          s.ReadOnly,
		"cache_bytes":        s.BlockCacheSize + s.IndexCacheSize,
		"write_buffer_bytes": s.MemTableSize * int64(s.NumMemtables),
		"batch_bytes":        batchBytes,
		"written_layout":     layout,
	}
	if s.SyncWrites {
		facts["durability"] = "synced"
	}
	// Badger cuts a file to nothing before it deletes it, which would empty every link to it.
	if s.ReadOnly {
		facts["immutable_suffixes"] = []string{".sst", ".vlog"}
	}
	return facts, nil
}

// openInMemory finds what Badger refuses only on opening, and the size of its largest batch.
func openInMemory(chosen badger.Options) (batchBytes int64, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	db, err := badger.Open(chosen.WithDir("").WithValueDir("").WithInMemory(true).WithReadOnly(false))
	if err != nil {
		return 0, err
	}
	return db.MaxBatchSize(), db.Close()
}

func badgerVersion() string {
	build, _ := debug.ReadBuildInfo()
	isBadger := func(module *debug.Module) bool { return strings.Contains(module.Path, "/badger/") }
	return strings.TrimPrefix(build.Deps[slices.IndexFunc(build.Deps, isBadger)].Version, "v")
}
