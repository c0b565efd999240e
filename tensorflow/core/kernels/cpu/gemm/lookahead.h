#pragma once

#include <cstdint>
#include <utility>

namespace rillflow::gemm {

// Memory that will be read soon. Tiles prefetch it, a cache line at a time, so that it arrives
// while they compute. It is a number of strips, and a tile continues one from `next` by `step`.
class Lookahead {
 public:
  // Nothing to fetch.
  Lookahead() = default;

  // `rows` stretches of `length` elements, which start `stride` elements apart.
  template <typename T>
  Lookahead(const T* data, int64_t rows, int64_t stride, int64_t length)
      : next(reinterpret_cast<const char*>(data)), step(kLine) {
    if (stride == length) length *= std::exchange(rows, 1);
    int64_t lines = (length * sizeof(T) + kLine - 1) / kLine;
    between_strips_ = stride * sizeof(T);
    if (rows > lines) std::swap(rows, lines), std::swap(step, between_strips_);
    strips_ = rows, strip_bytes_ = lines * step, strip_end_ = next + strip_bytes_;
  }

  void AdvanceTo(const char* reached) {
    next = reached;
    if (step == 0 || reached < strip_end_) return;
    strip_end_ += between_strips_;
    next = strip_end_ - strip_bytes_;
    if (--strips_ == 0) *this = {};
  }

  // Prefetching null would walk the page tables each time.
  const char* next = "";
  int64_t step = 0;

 private:
  static constexpr int64_t kLine = 64;

  const char* strip_end_ = nullptr;
  int64_t strip_bytes_ = 0;
  int64_t between_strips_ = 0;
  int64_t strips_ = 0;
};

}  // namespace rillflow::gemm
