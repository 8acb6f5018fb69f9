#include "tasks.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "trial.h"

namespace rockslab {
namespace {

// How many of these keys are missing, or have the wrong value.
uint64_t count_lost(const Database& database, const Entries& entries, uint64_t first,
                    uint64_t end) {
  Session session(database);
  std::string key(entries.key_size(), 0);
  entries.blank_key(key.data());
  uint64_t lost = 0;
  for (uint64_t index = first; index < end; ++index) {
    rl_bytes value;
    const int status = session.get(entries.write_key(index, key.data()), value);
    lost += status != RL_OK || view(value) != view(entries.value(index));
  }
  return lost;
}

}  // namespace

Json ingest_task(const Engine& engine, const Json& request) {
  const Json& dataset = request.at("dataset");
  const Entries entries(dataset);
  const rl_source source{.count = dataset.at("keys"),
                         .key_size = entries.key_size(),
                         .layered = dataset.at("shape") == "layered",
                         .threads = request.at("threads"),
                         .context = &entries,
                         .entry = [](const void* context, uint64_t index, char* key) {
                           const auto& from = *static_cast<const Entries*>(context);
                           from.blank_key(key);
                           return rl_entry{from.write_key(index, key), from.value(index)};
                         }};
  engine.ingest(request.at("engine"), source);
  return Json::object();
}

Json trial_task(const Engine& engine, const Json& request) {
  Frontier frontier(request.at("first_new_index"));
  return Trial(engine, request, frontier).measure();
}

void serve_task(const Engine& engine, const Json& request) {
  const Database database(engine, request.at("engine"));
  const HttpService service(database, request.at("service"));
  emit("serving", {{"port", service.port()}});
  // Nobody reads the engine's events from here on, and a full pipe would stop it.
  if (!std::freopen("/dev/null", "w", stdout)) fail("cannot close the output");
  while (true) pause();
}

Json crash_task(const Json& request) {
  const uint64_t first = request.at("first_new_index");
  void* shared =
      mmap(nullptr, sizeof(Frontier), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  int pipe_ends[2];
  if (shared == MAP_FAILED || pipe(pipe_ends) != 0) fail("cannot set up the crash test");
  Frontier& frontier = *new (shared) Frontier(first);

  const pid_t child = fork();
  if (child < 0) fail("cannot start the process to be killed");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const Engine engine(request.at("library"));
    Trial trial(engine, request, frontier);
    const std::string result = trial.measure().dump();
    setlinebuf(stdout);  // the kill must not cut a line in two
    std::fflush(stdout);
    FILE* to_parent = fdopen(pipe_ends[1], "w");
    std::fputs(result.c_str(), to_parent);
    std::fclose(to_parent);
    trial.carry_on();
  }

  close(pipe_ends[1]);
  Json result = Json::parse(fdopen(pipe_ends[0], "r"), nullptr, false);
  const double delay_s =
      request.at("crash_within_s").get<double>() * Random(request.at("seed")).unit();
  if (!result.is_discarded()) {
    std::this_thread::sleep_for(std::chrono::duration<double>(delay_s));
    kill(child, SIGKILL);
  }
  int status;
  waitpid(child, &status, 0);
  if (WIFEXITED(status)) std::_Exit(1);  // it has reported the cause
  if (result.is_discarded() || WTERMSIG(status) != SIGKILL) raise(WTERMSIG(status));

  const Engine engine(request.at("library"));
  const Database reopened(engine, request.at("engine"));
  const Entries entries(request.at("dataset"));
  result["crash"] = {{"after_s", delay_s},
                     {"acknowledged", frontier.written() - first},
                     {"lost", count_lost(reopened, entries, first, frontier.written())}};
  return result;
}

}  // namespace rockslab
