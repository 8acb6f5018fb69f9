// What the runner can be asked to do. Each task takes the request and returns the result.
#pragma once

#include "database.h"

namespace rockslab {

// Builds a dataset by the engine's bulk path.
Json ingest_task(const Engine& engine, const Json& request);

// Opens a database, prepares it, measures a workload, and lets compaction drain.
Json trial_task(const Engine& engine, const Json& request);

// Emits the port of an HTTP service, and then serves until the process is killed.
[[noreturn]] void serve_task(const Engine& engine, const Json& request);

// Measures a workload in a child process, lets it write on, and kills it at a random moment. Then
// reopens the database, and counts the acknowledged writes that are gone. It loads the engine only
// after forking, since an engine's runtime may start threads.
Json crash_task(const Json& request);

}  // namespace rockslab
