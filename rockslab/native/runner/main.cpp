// The runner: reads one request as JSON on stdin, and streams JSON lines to stdout. The last line
// is a "result" or an "error". rockslab/measure/request.py writes the requests.

#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>

#include "clock.h"
#include "key_sample.h"
#include "tasks.h"

namespace rockslab {
namespace {

// An engine may hold every table open. The usual soft limit is only 1,024 files.
void allow_many_open_files() {
  rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

Json run_task(const Json& request) {
  const std::string task = request.at("task");
  if (task == "describe") return Engine(request.at("library")).describe(request.at("engine"));
  if (task == "ingest") return ingest_task(Engine(request.at("library")), request);
  Clock::calibrate();
  if (task == "sample") return sample_task(Engine(request.at("library")), request);
  if (task == "trial") return trial_task(Engine(request.at("library")), request);
  if (task == "serve") serve_task(Engine(request.at("library")), request);
  if (task == "crash") return crash_task(request);
  fail("unknown task " + task);
}

}  // namespace
}  // namespace rockslab

int main() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // never outlive the notebook, however that ends
  rockslab::allow_many_open_files();
  try {
    rockslab::emit("result", rockslab::run_task(rockslab::Json::parse(stdin)));
  } catch (const std::exception& error) {
    rockslab::fail(error.what());
  }
}
