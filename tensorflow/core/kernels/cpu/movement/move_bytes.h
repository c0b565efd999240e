#pragma once

#include <cstdint>
#include <cstring>

namespace rillflow {

// A memcpy that spares short runs the call, by moving two pieces that may overlap.
inline void MoveBytes(const char* from, char* to, int64_t bytes) {
  auto move_ends = [&]<int kPiece>() {
    std::memcpy(to, from, kPiece);
    std::memcpy(to + bytes - kPiece, from + bytes - kPiece, kPiece);
  };
  if (bytes > 32) {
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
