#pragma once

#include <cstdint>
#include <span>

namespace rillflow::machine_code {

// Pages that hold a copy of some code. They are never writable and executable at once.
class ExecutableMemory {
 public:
  // Throws a resource-exhausted error if the system refuses.
  explicit ExecutableMemory(std::span<const uint8_t> code);
  ExecutableMemory(const ExecutableMemory&) = delete;
  ExecutableMemory& operator=(const ExecutableMemory&) = delete;
  ~ExecutableMemory();

  uint8_t* data() const { return data_; }

 private:
  uint8_t* data_;
  size_t size_;
};

}  // namespace rillflow::machine_code
