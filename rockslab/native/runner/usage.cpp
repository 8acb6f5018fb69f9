#include "usage.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "clock.h"

namespace rockslab {
namespace {

// The number after `label` in a /proc file, or zero if the kernel does not keep it.
uint64_t proc_number(const char* file, const std::string& label) {
  std::ifstream words(file);
  uint64_t number = 0;
  for (std::string word; words >> word;) {
    if (word == label && words >> number) break;
  }
  return number;
}

double seconds(timeval time) { return time.tv_sec + time.tv_usec / 1e6; }

// Adds the time for which the cores that we may use were busy with any process, or were taken by
// the hypervisor. Busy time is what is left after idle time, which the kernel measures exactly. Its
// own figure for it is sampled at the timer's tick, and a paced thread can beat against that.
void add_machine_times(Json& usage) {
  cpu_set_t ours;
  sched_getaffinity(0, sizeof ours, &ours);
  unsigned long not_busy = 0, stolen = 0;
  std::ifstream stat("/proc/stat");
  for (std::string line; std::getline(stat, line);) {
    if (line.starts_with("cpu ")) continue;  // the sum over all cores
    unsigned long core, idle, iowait, steal;
    const int fields = std::sscanf(line.c_str(), "cpu%lu %*u %*u %*u %lu %lu %*u %*u %lu", &core,
                                   &idle, &iowait, &steal);
    if (fields == 4 && CPU_ISSET(core, &ours)) {
      not_busy += idle + iowait + steal;
      stolen += steal;
    }
  }
  const double ticks_per_s = sysconf(_SC_CLK_TCK);
  const double core_s = usage.at("wall_s").get<double>() * CPU_COUNT(&ours);
  usage["machine_cpu_s"] = core_s - not_busy / ticks_per_s;
  usage["steal_s"] = stolen / ticks_per_s;
}

// Adds the read requests that the folder's block device has served, for any process. Some
// filesystems lie on no single device.
void add_device_reads(const std::string& folder, Json& usage) {
  struct stat status;
  if (stat(folder.c_str(), &status) != 0) return;
  std::ifstream counters("/sys/dev/block/" + std::to_string(major(status.st_dev)) + ":" +
                         std::to_string(minor(status.st_dev)) + "/stat");
  if (uint64_t reads; counters >> reads) usage["device_reads"] = reads;
}

}  // namespace

Json read_usage(const std::string& folder) {
  rusage own;
  getrusage(RUSAGE_SELF, &own);
  Json usage{{"wall_s", Clock::now_ns() / 1e9},
             {"user_s", seconds(own.ru_utime)},
             {"system_s", seconds(own.ru_stime)},
             {"context_switches", own.ru_nvcsw + own.ru_nivcsw},
             {"major_faults", own.ru_majflt},
             {"device_read_bytes", proc_number("/proc/self/io", "read_bytes:")},
             {"device_write_bytes", proc_number("/proc/self/io", "write_bytes:")}};
  add_machine_times(usage);
  add_device_reads(folder, usage);
  return usage;
}

uint64_t rss_bytes() { return proc_number("/proc/self/status", "VmRSS:") * 1024; }

// Not ru_maxrss, which starts from the size of the process that launched this one.
uint64_t peak_rss_bytes() { return proc_number("/proc/self/status", "VmHWM:") * 1024; }

Json file_bytes(const std::vector<std::string>& folders) {
  std::map<std::string, int64_t> bytes;
  for (const std::string& folder : folders) {
    std::error_code ignored;  // the engine may delete files as we look
    for (const auto& file : std::filesystem::directory_iterator(folder, ignored)) {
      struct stat status;
      if (stat(file.path().c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
      const std::string suffix = file.path().extension();
      bytes[suffix.empty() ? "other" : suffix.substr(1)] +=
          std::min<int64_t>(status.st_size, status.st_blocks * 512);
    }
  }
  return bytes;
}

}  // namespace rockslab
