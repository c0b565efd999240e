// Runs libFuzzer on one target: `engine TARGET FOLDER CPU_SECONDS [-flag=value...] [FILE...]`.
//
// libFuzzer expects clang's counters, where GCC only calls a function from each basic block. So
// this finds those calls in its own machine code, and keeps a counter for each.
#include <time.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "tensorflow/core/platform/file_system.h"
#include "tensorflow/fuzzing/target.h"

extern "C" {
extern const char __executable_start[], etext[];
int LLVMFuzzerRunDriver(int* count, char*** arguments, int (*run)(const uint8_t*, size_t));
size_t LLVMFuzzerMutate(uint8_t* bytes, size_t size, size_t capacity);
void __sanitizer_cov_8bit_counters_init(uint8_t* begin, uint8_t* end);
void __sanitizer_cov_pcs_init(const void* begin, const void* end);
void __wrap___sanitizer_cov_trace_pc();
}

namespace rillflow::fuzzing {
namespace {

constexpr size_t kMostBlocks = 1 << 18;
constexpr size_t kMostCode = 1 << 29;
constexpr int kCallLength = 5;

// As libFuzzer lays out its table.
struct Block {
  const char* address;
  uintptr_t flags;
};

Block blocks[kMostBlocks];
size_t num_blocks = 0;
uint8_t counters[kMostBlocks];
bool reached[kMostBlocks];
// By the offset at which a call returns, over four.
uint32_t block_numbers[kMostCode / 4];

const Target* target;
char report_path[4096];

[[gnu::no_sanitize("address", "undefined")]] void FindBlocks() {
  Expect(etext - __executable_start < kMostCode, "the program's code fits its table");
  const auto* hook = reinterpret_cast<const char*>(__wrap___sanitizer_cov_trace_pc);
  for (const char* next = __executable_start + kCallLength; next < etext; ++next) {
    if (next[-kCallLength] != '\xe8') continue;
    int32_t distance;
    std::memcpy(&distance, next - sizeof distance, sizeof distance);
    if (next + distance != hook) continue;
    Expect(num_blocks < kMostBlocks, "the blocks fit their table");
    block_numbers[(next - __executable_start) / 4] = num_blocks;
    blocks[num_blocks++] = {next - 1};
  }
  Expect(num_blocks > 0, "this was built with --config=fuzz");
  __sanitizer_cov_8bit_counters_init(counters, counters + num_blocks);
  __sanitizer_cov_pcs_init(blocks, blocks + num_blocks);
}

void WriteBlocks() {
  std::string lines;
  for (size_t i = 0; i < num_blocks; ++i) {
    lines += StrCat(blocks[i].address - __executable_start, " ", int{reached[i]}, "\n");
  }
  files::WriteFile(report_path, lines);
}

// libFuzzer's own limit is on the wall clock. It ends in good order at SIGUSR1.
void StopAfter(int cpu_seconds) {
  sigevent event = {.sigev_signo = SIGUSR1, .sigev_notify = SIGEV_SIGNAL};
  const itimerspec delay = {.it_value = {.tv_sec = cpu_seconds}};
  timer_t timer;
  Expect(timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0 &&
             timer_settime(timer, 0, &delay, nullptr) == 0,
         "the timer starts");
}

std::string ChangeBytes(std::string_view bytes) {
  std::string changed(bytes);
  changed.resize(2 * bytes.size() + 32);
  changed.resize(
      LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(changed.data()), bytes.size(), changed.size()));
  return changed;
}

int Main(int count, char** arguments) {
  if (count < 4 || !Targets().contains(arguments[1])) {
    for (const auto& entry : Targets()) std::puts(entry.first.c_str());
    return count > 1;
  }
  target = &Targets().at(arguments[1]);
  const std::string folder = arguments[2], corpus = files::JoinPath(folder, "corpus");
  files::MakeDirectories(corpus);
  for (int i = 0; const std::string& seed : target->seeds()) {
    files::WriteFile(files::JoinPath(corpus, StrCat("seed_", i++)), seed);
  }
  std::snprintf(report_path, sizeof report_path, "%s/blocks", folder.c_str());
  FindBlocks();
  std::atexit(WriteBlocks);
  StopAfter(std::atoi(arguments[3]));
  arguments[3] = arguments[0];
  count -= 3, arguments += 3;
  return LLVMFuzzerRunDriver(&count, &arguments, [](const uint8_t* bytes, size_t size) {
    target->run({reinterpret_cast<const char*>(bytes), size});
    return 0;
  });
}

}  // namespace

extern "C" {

[[gnu::noinline, gnu::no_sanitize("address", "undefined")]] void __wrap___sanitizer_cov_trace_pc() {
  const auto* next = static_cast<const char*>(__builtin_return_address(0));
  const uint32_t block = block_numbers[(next - __executable_start) / 4];
  counters[block] += counters[block] < UINT8_MAX;
  reached[block] = true;
}

// Only GCC reports comparisons of floats.
void __sanitizer_cov_trace_cmpf(float, float) {}
void __sanitizer_cov_trace_cmpd(double, double) {}

size_t LLVMFuzzerCustomMutator(uint8_t* bytes, size_t size, size_t capacity, unsigned seed) {
  if (!target->mutate) return LLVMFuzzerMutate(bytes, size, capacity);
  Mutator mutator = {std::mt19937_64(seed), ChangeBytes};
  const std::string changed = target->mutate({reinterpret_cast<char*>(bytes), size}, mutator);
  return changed.size() > capacity ? size : changed.copy(reinterpret_cast<char*>(bytes), capacity);
}

// A larger request fails as it would under a memory cap.
const char* __asan_default_options() {
  return "allocator_may_return_null=1:max_allocation_size_mb=32:quarantine_size_mb=32:"
         "malloc_context_size=8";
}
}

}  // namespace rillflow::fuzzing

int main(int count, char** arguments) { return rillflow::fuzzing::Main(count, arguments); }
