#pragma once

#include <cstdint>
#include <cstring>

namespace rillflow {

// A memcpy that spares short runs the call, by moving two pieces that may overlap.
inline void MoveBytes(const char* from, char* to, int64_t bytes) {
  constexpr int64_t kLongestVectorCopy = 2048, kShortestStream = 1 << 18;
  auto move_ends = [&]<int kPiece>() {
    std::memcpy(to, from, kPiece);
    std::memcpy(to + bytes - kPiece, from + bytes - kPiece, kPiece);
  };
  if (bytes > kLongestVectorCopy && bytes < kShortestStream) {
    // For these sizes the C library uses `rep movsb`, which is several times slower on some
    // processors when the two addresses are nearly equal modulo a page.
    for (int64_t i = 0; i < bytes - 64; i += 64) std::memcpy(to + i, from + i, 64);
    std::memcpy(to + bytes - 64, from + bytes - 64, 64);
  } else if (bytes > 32) {
    std::memcpy(to, from, bytes);
  } else if (bytes >= 16) {
    move_ends.operator()<16>();
  } else if (bytes >= 8) {
    move_ends.operator()<8>();
  } else if (bytes >= 4) {
    move_ends.operator()<4>();
  } else if (bytes >= 2) {
    move_ends.operator()<2>();
  } else if (bytes == 1) {
    *to = *from;
  }
}

}  // namespace rillflow
