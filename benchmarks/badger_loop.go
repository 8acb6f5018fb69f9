// Badger driven by a plain Go loop, to compare with Badger behind the runner.
//
//	badger_loop load|get|scan FOLDER KEYS COUNT
//
// It prints keys per second. Options, keys and value sizes are those of benchmarks/badger.py.
package main

import (
	"encoding/binary"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strconv"
	"time"

	"github.com/dgraph-io/badger/v4"
)

const (
	valueSize  = 128
	batchSize  = 1000
	scanLength = 1000
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	task, folder := os.Args[1], os.Args[2]
	keys, count := must(strconv.Atoi(os.Args[3])), must(strconv.Atoi(os.Args[4]))
	options := badger.DefaultOptions(folder).WithLogger(nil).WithValueThreshold(20)
	db := must(badger.Open(options.WithReadOnly(task != "load")))
	defer db.Close()

	pool := make([]byte, 1<<20)
	for i := range pool {
		pool[i] = byte(rand.Uint32())
	}
	keyBuffers := make([][]byte, batchSize)
	for i := range keyBuffers {
		keyBuffers[i] = []byte("0000000000000000")
	}
	randomKey := func(buffer int) []byte {
		binary.BigEndian.PutUint64(keyBuffers[buffer], uint64(rand.IntN(keys)))
		return keyBuffers[buffer]
	}
	var value []byte
	done := 0

	load := func(txn *badger.Txn) error {
		for i := range batchSize {
			at := rand.IntN(len(pool) - valueSize)
			must(0, txn.Set(randomKey(i), pool[at:at+valueSize]))
		}
		done += batchSize
		return nil
	}
	get := func(txn *badger.Txn) (err error) {
		value, err = must(txn.Get(randomKey(0))).ValueCopy(value)
		done++
		return err
	}
	scan := func(txn *badger.Txn) error {
		at := txn.NewIterator(badger.IteratorOptions{})
		defer at.Close()
		at.Seek(randomKey(0))
		for left := scanLength; left > 0 && at.Valid(); left-- {
			value = must(at.Item().ValueCopy(value))
			done++
			at.Next()
		}
		return nil
	}
	call := map[string]func() error{
		"load": func() error { return db.Update(load) },
		"get":  func() error { return db.View(get) },
		"scan": func() error { return db.View(scan) },
	}[task]

	if task != "load" { // an untimed pass fills the block cache
		for range count {
			must(0, call())
		}
		done = 0
	}
	start := time.Now()
	for range count {
		must(0, call())
	}
	fmt.Println(float64(done) / time.Since(start).Seconds())
}
