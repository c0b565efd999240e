#include "tensorflow/core/compiler/machine_code/executable_memory.h"

#include <sys/mman.h>

#include <cstring>

#include "tensorflow/core/platform/errors.h"

namespace rillflow::machine_code {

ExecutableMemory::ExecutableMemory(std::span<const uint8_t> code) : size_(code.size()) {
  void* const pages =
      mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages != MAP_FAILED) {
    data_ = static_cast<uint8_t*>(std::memcpy(pages, code.data(), size_));
    if (mprotect(pages, size_, PROT_READ | PROT_EXEC) == 0) return;
    munmap(pages, size_);
  }
  Throw(Code::kResourceExhausted, "the system refused ", size_, " bytes of executable memory");
}

ExecutableMemory::~ExecutableMemory() { munmap(data_, size_); }

}  // namespace rillflow::machine_code
