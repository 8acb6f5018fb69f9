/* The interface between the runner and a storage engine.
 *
 * An engine is a shared library that exports the functions below. Each returns an rl_status. The
 * last argument, `text`, receives a string from malloc(), which the caller frees: the cause after
 * RL_FAILED, or the JSON reply where one is described. Otherwise it is left alone.
 *
 * A database is shared by all threads. A session belongs to the thread that opened it, and the
 * bytes that it returns stay valid until its next call.
 *
 * `config` is JSON: {"options": {...}, "path": "...", "wal_path": "..." or null}, and for a
 * database of the user's own also "column_family".
 */
#ifndef ROCKSLAB_ENGINE_H
#define ROCKSLAB_ENGINE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RL_INTERFACE_VERSION 3

enum rl_status {
  RL_OK = 0,
  RL_MISS = 1,  /* no such key */
  RL_BUSY = 2,  /* turned down, as by a lock timeout: counted as an error */
  RL_FAILED = 3 /* ends the trial */
};

typedef uintptr_t rl_handle;

typedef struct {
  const char* data;
  size_t size;
} rl_bytes;

typedef struct {
  rl_bytes key;
  rl_bytes value;
} rl_entry;

/* The entries of a dataset, in key order. Any thread may call `entry`, with its own buffer of
 * `key_size` bytes. */
typedef struct {
  uint64_t count;
  size_t key_size;
  int layered; /* build a steady-state tree, not a single sorted run */
  int threads;
  const void* context;
  rl_entry (*entry)(const void* context, uint64_t index, char* key_buffer);
} rl_source;

typedef struct {
  /* The scan begins at the first key that is not before this one, in its direction. With null
   * `data`, at the end that it moves away from. */
  rl_bytes start;
  int reverse;
  uint64_t limit;
  int keys_only;                                /* values are left unread, and reported as empty */
  void (*visit)(void* context, rl_entry entry); /* null in timed scans */
  void* context;
  /* Set by the engine: */
  uint64_t entries;
  uint64_t bytes;
  rl_entry first;
} rl_scan_request;

/* Takes one JSON object, from any thread; the runner adds the time. docs/architecture.md lists
 * the events. */
typedef void (*rl_event_sink)(const char* event);

/* Go declares the functions that it exports by itself. */
#ifndef RL_TYPES_ONLY
#pragma GCC visibility push(default)

int rl_interface_version(void);

/* Checks the options without touching a disk, and replies with facts about this engine under
 * them: see EngineFacts in rockslab/measure/engines.py. */
int rl_describe(const char* config, char** text);

int rl_open(const char* config, rl_event_sink on_event, rl_handle* db, char** text);

/* Replies with a JSON object:
 *   "options"     the options in effect
 *   "gauges"      numbers that are cheap to sample while timing, such as l0_files. While
 *                 writes are stopped and no job runs, also "stuck": a sentence with the remedy
 *   "statistics"  counters that only grow
 *   "levels"      {"0": {"files": n, "bytes": n}, ...}
 *   "speeds"      what a primitive of this build costs, such as checksum_per_kib_ns
 *   "profile KIND", "profile end"   only if "profiles_itself": see docs/architecture.md
 *   "flush", "compact", "wait"      only if "can_compact": nothing, once buffered writes are in
 *                 tables, once everything is compacted, and once no compaction is due
 *   "drain"       nothing, once buffered writes are in tables and no compaction is due */
int rl_command(rl_handle db, const char* name, char** text);

int rl_close(rl_handle db, char** text);

int rl_session_open(rl_handle db, rl_handle* session, char** text);

/* Replies with this thread's counters since the last such call. */
int rl_session_counters(rl_handle session, char** text);

void rl_session_close(rl_handle session);

int rl_get(rl_handle session, rl_bytes key, rl_bytes* value, char** text);

/* A missing key's value gets a null `data`. */
int rl_multi_get(rl_handle session, const rl_bytes* keys, size_t count, rl_bytes* values,
                 char** text);

/* Writes the entries as one atomic batch. A value with null `data` deletes its key. */
int rl_write(rl_handle session, const rl_entry* entries, size_t count, char** text);

int rl_scan(rl_handle session, rl_scan_request* scan, char** text);

/* The rest are optional: each is called only if rl_describe's reply has the flag that it names. */

/* "can_ingest": builds a database by the engine's bulk path. */
int rl_ingest(const char* config, const rl_source* source, char** text);

/* "can_snapshot": with `hold`, the session's reads see the database as it is now, until the next
 * call without it. */
int rl_snapshot(rl_handle session, int hold, char** text);

/* "can_merge" and "can_sync": as rl_write, but as merge operands, or synced, or both. */
int rl_write_as(rl_handle session, const rl_entry* entries, size_t count, int merge, int sync,
                char** text);

/* "can_notify": as rl_write, and calls `logged` on any thread once the batch is in the log. */
int rl_write_and_notify(rl_handle session, const rl_entry* entries, size_t count,
                        void (*logged)(void* context), void* context, char** text);

#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
