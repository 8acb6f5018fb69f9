#include "profiler.h"

#include <dlfcn.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "random.h"

namespace rockslab {
namespace {

// gperftools is loaded only into profiled runs: see rockslab/measure/profiles.py.
template <typename Result, typename... Arguments>
Result call_gperftools(const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name));
  if (!function) fail("profiles need gperftools, which is missing: run `make env`");
  return function(arguments...);
}

bool is_waiting(const std::filesystem::path& thread) {
  std::string stat;
  std::getline(std::ifstream(thread / "stat"), stat);
  const size_t name_end = stat.rfind(')');
  return name_end != std::string::npos && stat[name_end + 2] != 'R';
}

// The poor man's profiler: now and then, asks each thread that is asleep or in I/O for its stack.
// gperftools takes one from whichever thread gets its signal.
void sample_waiting_threads(std::stop_token stop) {
  Random random(0);  // uneven pauses cannot fall into step with a paced workload
  while (!stop.stop_requested()) {
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
      if (is_waiting(thread)) tgkill(getpid(), std::stoi(thread.path().filename()), SIGPROF);
    }
    std::this_thread::sleep_for(std::chrono::microseconds(500 + random.below(2000)));
  }
}

}  // namespace

Profiler::Profiler(const Json& spec, const Database& database)
    : kind_(spec.at("kind")), file_(spec.at("file")), database_(database) {
  if (file_.is_null()) {
    database_.command(("profile " + kind_).c_str());
  } else if (kind_ == "allocation") {
    call_gperftools<void>("HeapProfilerStart", file_.get<std::string>().c_str());
  } else if (!call_gperftools<int>("ProfilerStart", file_.get<std::string>().c_str())) {
    fail("gperftools cannot write its profile");
  } else if (kind_ == "waiting") {
    const itimerval off{};
    setitimer(ITIMER_PROF, &off, nullptr);  // its own timer, which counts CPU time
    ticker_ = std::jthread(sample_waiting_threads);
  }
}

Profiler::~Profiler() {
  ticker_ = {};
  if (file_.is_null()) {
    const Json profile = database_.command("profile end");
    for (const Json& stack : profile.at("stacks")) emit("stack", stack);
  } else if (kind_ == "allocation") {
    call_gperftools<void>("HeapProfilerDump", "end");
    call_gperftools<void>("HeapProfilerStop");
  } else {
    call_gperftools<void>("ProfilerStop");
  }
}

}  // namespace rockslab
