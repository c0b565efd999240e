// AddressSanitizer's `new` ends the process where memory runs out. These throw, as other builds do.
#ifdef __SANITIZE_ADDRESS__

#include <new>

namespace {
void* OrThrow(void* block) { return block ? block : throw std::bad_alloc(); }
}  // namespace

void* operator new(std::size_t bytes) { return OrThrow(operator new(bytes, std::nothrow)); }
void* operator new[](std::size_t bytes) { return OrThrow(operator new[](bytes, std::nothrow)); }

#endif
