// The engine interface of engine.h on Badger, built as a C shared library.
//
// This file is the boundary: it turns C arguments into Go ones, and errors into statuses.
package main

/*
#cgo CFLAGS: -I${SRCDIR}/../..
#define RL_TYPES_ONLY
#include <stdlib.h>
#include "engine.h"

static inline void call_sink(rl_event_sink sink, const char* event) { sink(event); }
static inline void call_visit(rl_scan_request* scan, rl_entry entry) {
  scan->visit(scan->context, entry);
}
*/
import "C"

import (
	"encoding/json"
	"errors"
	"runtime/cgo"
	"unsafe"

	"github.com/dgraph-io/badger/v4"
)

func main() {}

// buffer holds bytes that C may read after a call has returned, which Go's own memory may not be.
type buffer struct {
	data     *C.char
	capacity int
}

// hold copies the bytes, in place of those it held before.
func (b *buffer) hold(bytes []byte) C.rl_bytes {
	if b.data == nil || len(bytes) > b.capacity {
		b.free()
		b.capacity = 2*len(bytes) + 1
		b.data = (*C.char)(C.malloc(C.size_t(b.capacity)))
	}
	held := C.rl_bytes{data: b.data, size: C.size_t(len(bytes))}
	copy(view(held), bytes)
	return held
}

func (b *buffer) free() { C.free(unsafe.Pointer(b.data)) }

func view(bytes C.rl_bytes) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(bytes.data)), bytes.size)
}

func status(err error, text **C.char) C.int {
	switch {
	case err == nil:
		return C.RL_OK
	case errors.Is(err, badger.ErrKeyNotFound):
		return C.RL_MISS
	case errors.Is(err, badger.ErrConflict):
		return C.RL_BUSY
	case errors.Is(err, badger.ErrTxnTooBig):
		err = errors.New("a batch is too big for Badger: raise mem_table_size, or shrink the batch")
	}
	*text = C.CString(err.Error())
	return C.RL_FAILED
}

func reply(answer any, err error, text **C.char) C.int {
	var encoded []byte
	if err == nil {
		encoded, err = json.Marshal(answer)
	}
	if err == nil {
		*text = C.CString(string(encoded))
	}
	return status(err, text)
}

//export rl_interface_version
func rl_interface_version() C.int { return C.RL_INTERFACE_VERSION }

//export rl_describe
func rl_describe(config *C.char, text **C.char) C.int {
	facts, err := describe(C.GoString(config))
	return reply(facts, err, text)
}

//export rl_open
func rl_open(config *C.char, sink C.rl_event_sink, db *C.rl_handle, text **C.char) C.int {
	opened, err := openStore(C.GoString(config), func(event object) {
		encoded, _ := json.Marshal(event)
		line := C.CString(string(encoded))
		defer C.free(unsafe.Pointer(line))
		C.call_sink(sink, line)
	})
	if err == nil {
		*db = C.rl_handle(cgo.NewHandle(opened))
	}
	return status(err, text)
}

//export rl_command
func rl_command(db C.rl_handle, name *C.char, text **C.char) C.int {
	answer, err := cgo.Handle(db).Value().(*store).command(C.GoString(name))
	return reply(answer, err, text)
}

//export rl_close
func rl_close(db C.rl_handle, text **C.char) C.int {
	defer cgo.Handle(db).Delete()
	return status(cgo.Handle(db).Value().(*store).close(), text)
}

// session is one thread's access. Every value that it reads is copied out, so that a value in the
// value log is really fetched and not only pointed at.
type session struct {
	*store
	snapshot                         *badger.Txn
	values                           []buffer
	key, value, firstKey, firstValue buffer
}

func sessionOf(handle C.rl_handle) *session { return cgo.Handle(handle).Value().(*session) }

func (s *session) read(with func(*badger.Txn) error) error {
	if s.snapshot != nil {
		return with(s.snapshot)
	}
	return s.db.View(with)
}

func valueOf(item *badger.Item, into *buffer) (held C.rl_bytes, err error) {
	err = item.Value(func(value []byte) error {
		held = into.hold(value)
		return nil
	})
	return held, err
}

func get(txn *badger.Txn, key C.rl_bytes, into *buffer) (C.rl_bytes, error) {
	item, err := txn.Get(view(key))
	if err != nil {
		return C.rl_bytes{}, err
	}
	return valueOf(item, into)
}

//export rl_session_open
func rl_session_open(db C.rl_handle, handle *C.rl_handle, _ **C.char) C.int {
	*handle = C.rl_handle(cgo.NewHandle(&session{store: cgo.Handle(db).Value().(*store)}))
	return C.RL_OK
}

//export rl_session_counters
func rl_session_counters(_ C.rl_handle, text **C.char) C.int { return reply(object{}, nil, text) }

//export rl_session_close
func rl_session_close(handle C.rl_handle) {
	s := sessionOf(handle)
	for _, held := range append(s.values, s.key, s.value, s.firstKey, s.firstValue) {
		held.free()
	}
	cgo.Handle(handle).Delete()
}

//export rl_snapshot
func rl_snapshot(handle C.rl_handle, hold C.int, _ **C.char) C.int {
	s := sessionOf(handle)
	if s.snapshot != nil {
		s.snapshot.Discard()
		s.snapshot = nil
	}
	if hold != 0 {
		s.snapshot = s.db.NewTransaction(false)
	}
	return C.RL_OK
}

//export rl_get
func rl_get(handle C.rl_handle, key C.rl_bytes, value *C.rl_bytes, text **C.char) C.int {
	s := sessionOf(handle)
	return status(s.read(func(txn *badger.Txn) (err error) {
		*value, err = get(txn, key, &s.value)
		return err
	}), text)
}

//export rl_multi_get
func rl_multi_get(handle C.rl_handle, keys *C.rl_bytes, count C.size_t, values *C.rl_bytes, text **C.char) C.int {
	s, found := sessionOf(handle), unsafe.Slice(values, count)
	for len(s.values) < len(found) {
		s.values = append(s.values, buffer{})
	}
	return status(s.read(func(txn *badger.Txn) (err error) {
		for i, key := range unsafe.Slice(keys, count) {
			found[i], err = get(txn, key, &s.values[i])
			if err != nil && !errors.Is(err, badger.ErrKeyNotFound) {
				return err
			}
		}
		return nil
	}), text)
}

//export rl_write
func rl_write(handle C.rl_handle, entries *C.rl_entry, count C.size_t, text **C.char) C.int {
	// Badger is done with the caller's bytes when the commit returns, so they need no copy.
	return status(sessionOf(handle).db.Update(func(txn *badger.Txn) (err error) {
		for _, entry := range unsafe.Slice(entries, count) {
			if entry.value.data == nil {
				err = txn.Delete(view(entry.key))
			} else {
				err = txn.Set(view(entry.key), view(entry.value))
			}
			if err != nil {
				return err
			}
		}
		return nil
	}), text)
}

//export rl_scan
func rl_scan(handle C.rl_handle, scan *C.rl_scan_request, text **C.char) C.int {
	s := sessionOf(handle)
	scan.entries, scan.bytes = 0, 0
	return status(s.read(func(txn *badger.Txn) error {
		prefetch := s.settings.PrefetchSize
		at := txn.NewIterator(badger.IteratorOptions{
			PrefetchValues: prefetch > 0 && scan.keys_only == 0,
			PrefetchSize:   prefetch,
			Reverse:        scan.reverse != 0,
		})
		defer at.Close()
		for at.Seek(view(scan.start)); at.Valid(); at.Next() {
			if err := s.take(at.Item(), scan); err != nil || scan.entries == scan.limit {
				return err
			}
		}
		return nil
	}), text)
}

// take adds one entry to a scan.
func (s *session) take(item *badger.Item, scan *C.rl_scan_request) (err error) {
	key, value := &s.key, &s.value
	if scan.entries == 0 {
		key, value = &s.firstKey, &s.firstValue
	}
	entry := C.rl_entry{key: key.hold(item.Key())}
	if scan.keys_only != 0 {
		entry.value = value.hold(nil)
	} else if entry.value, err = valueOf(item, value); err != nil {
		return err
	}
	if scan.entries == 0 {
		scan.first = entry
	}
	if scan.visit != nil {
		C.call_visit(scan, entry)
	}
	scan.entries++
	scan.bytes += C.uint64_t(entry.key.size + entry.value.size)
	return nil
}
