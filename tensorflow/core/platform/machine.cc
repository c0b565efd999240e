#include "tensorflow/core/platform/machine.h"

#include <sched.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

namespace rillflow {
namespace {

// Reads up to two leading numbers and returns how many. "max", for no limit, reads as none.
int ReadNumbers(const std::string& path, long& first, long& second) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (!file) return 0;
  const int count = std::fscanf(file, "%ld %ld", &first, &second);
  std::fclose(file);
  return std::max(count, 0);
}

// The folders of this process's version 2 control group and of its ancestors: each may set limits.
std::vector<std::string> ControlGroupFolders() {
  const std::string root = "/sys/fs/cgroup";
  std::vector<std::string> folders = {root};
  std::FILE* file = std::fopen("/proc/self/cgroup", "re");
  if (!file) return folders;
  char line[4096], group[4096];
  while (std::fgets(line, sizeof line, file)) {
    if (std::sscanf(line, "0::%4095[^\n]", group) != 1 || group[0] != '/') continue;
    for (std::string path = group; path.size() > 1; path.resize(path.rfind('/'))) {
      folders.push_back(root + path);
    }
  }
  std::fclose(file);
  return folders;
}

}  // namespace

int UsableCores() {
  cpu_set_t allowed;
  long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                   : sysconf(_SC_NPROCESSORS_ONLN);
  long quota = 0, period = 0, unused = 0;
  auto apply_quota = [&] {
    if (quota > 0 && period > 0) cores = std::min(cores, (quota + period - 1) / period);
  };
  for (const std::string& folder : ControlGroupFolders()) {
    if (ReadNumbers(folder + "/cpu.max", quota, period) == 2) apply_quota();
  }
  if (ReadNumbers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", quota, unused) &&
      ReadNumbers("/sys/fs/cgroup/cpu/cpu.cfs_period_us", period, unused)) {
    apply_quota();
  }
  return std::max<long>(cores, 1);
}

int64_t UsableMemory() {
  struct sysinfo info;
  if (sysinfo(&info) != 0) return INT64_MAX;
  long memory = info.totalram * info.mem_unit, limit = 0, unused = 0;
  for (const std::string& folder : ControlGroupFolders()) {
    if (ReadNumbers(folder + "/memory.max", limit, unused)) memory = std::min(memory, limit);
  }
  if (ReadNumbers("/sys/fs/cgroup/memory/memory.limit_in_bytes", limit, unused)) {
    memory = std::min(memory, limit);
  }
  return memory + info.totalswap * info.mem_unit;
}

}  // namespace rillflow
