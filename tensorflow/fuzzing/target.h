// A parser as the fuzzer sees it. See docs/hardening.md.
#pragma once

#include <map>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/data/stages.h"

namespace rillflow::fuzzing {

// What the engine lends to a target that knows the structure of its inputs.
struct Mutator {
  size_t Below(size_t count) { return count ? random() % count : 0; }
  bool OneIn(size_t count) { return Below(count) == 0; }
  template <typename Range>
  auto Pick(const Range& range) {
    return *std::next(std::begin(range), Below(std::size(range)));
  }

  std::mt19937_64 random;
  std::string (*change_bytes)(std::string_view bytes);
};

struct Target {
  // Inputs that the parser accepts.
  std::vector<std::string> (*seeds)();
  // Returns whether the parser accepted the input. Whatever it throws is a finding.
  bool (*run)(std::string_view input);
  // Without one, the engine changes bytes.
  std::string (*mutate)(std::string_view input, Mutator& mutator) = nullptr;
};

// By name.
std::map<std::string, Target>& Targets();
inline bool Register(const std::string& name, Target target) {
  return Targets().emplace(name, target).second;
}

// False if `parse` throws an error that bad data may cause. Running out of memory is none, since
// inputs are small.
bool Accepts(FunctionRef<void()> parse);

// Throws what no parser catches, if a property that must hold for every input does not.
void Expect(bool holds, const char* property);

// Removes the first byte, which chooses a target's options. Zero if there is none.
uint8_t TakeOptions(std::string_view& input);

// Reads to the end past errors, which must take at most `most_steps`, and returns whether there
// were none. Each element goes to `visit`. After the first, the position is saved and restored.
bool ReadAll(data::Stage stage, Contents components, int64_t most_steps,
             FunctionRef<void(const data::Element&)> visit);

// A length-delimited field of a protocol buffer.
std::string Field(int number, std::string_view bytes);
// Changes, drops or repeats one field at any depth, and mends the lengths around it.
std::string MutateMessage(std::string_view message, Mutator& mutator);

}  // namespace rillflow::fuzzing
