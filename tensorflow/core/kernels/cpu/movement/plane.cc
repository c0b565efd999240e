#include "tensorflow/core/kernels/cpu/movement/plane.h"

#include <cstring>
#include <string>
#include <utility>

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/cpu/movement/move_bytes.h"

namespace rillflow {
namespace {

constexpr int64_t kShortRow = 8;

// Takes the plane by value, so that stores through char pointers cannot be thought to change it.
template <typename Move>
void ForEachElement(Plane plane, Move move) {
  if (plane.columns < kShortRow && plane.rows > plane.columns) {
    std::swap(plane.rows, plane.columns);
    std::swap(plane.from_row, plane.from_column);
    std::swap(plane.to_row, plane.to_column);
  }
  for (int64_t row = 0; row < plane.rows; ++row) {
    const char* from = plane.from + row * plane.from_row;
    char* to = plane.to + row * plane.to_row;
#pragma GCC unroll 4
    for (int64_t column = 0; column < plane.columns; ++column) {
      move(from + column * plane.from_column, to + column * plane.to_column);
    }
  }
}

// Repeats each row's one source element over at least kPiece adjacent bytes.
template <int kSize, int kPiece = 16>
void FillRows(Plane plane) {
  const int64_t last = plane.columns * kSize - kPiece;
  for (int64_t row = 0; row < plane.rows; ++row) {
    char piece[kPiece];
#pragma GCC unroll 16
    for (int i = 0; i < kPiece; i += kSize) {
      std::memcpy(piece + i, plane.from + row * plane.from_row, kSize);
    }
    char* to = plane.to + row * plane.to_row;
#pragma GCC unroll 4
    for (int64_t i = 0; i < last; i += kPiece) std::memcpy(to + i, piece, kPiece);
    std::memcpy(to + last, piece, kPiece);
  }
}

// For rows of at least 16 bytes that are read backwards. The last piece may overlap another.
template <typename Word>
void ReverseRows(Plane plane) {
  using Lanes [[gnu::vector_size(16)]] = Word;
  constexpr int kLanes = 16 / sizeof(Word);
  const int64_t last = plane.columns * sizeof(Word) - 16;
  for (int64_t row = 0; row < plane.rows; ++row) {
    const char* from = plane.from + row * plane.from_row + sizeof(Word) - 16;
    char* to = plane.to + row * plane.to_row;
    const auto move = [=](int64_t offset) {
      Lanes lanes, reversed = {};
      std::memcpy(&lanes, from - offset, 16);
#pragma GCC unroll 4
      for (int i = 0; i < kLanes; ++i) reversed[i] = lanes[kLanes - 1 - i];
      std::memcpy(to + offset, &reversed, 16);
    };
#pragma GCC unroll 2
    for (int64_t offset = 0; offset < last; offset += 16) move(offset);
    move(last);
  }
}

template <int kSize>
void CopySized(const Plane& plane) {
  if (plane.from_column == -kSize && plane.to_column == kSize && plane.columns * kSize >= 16) {
    if (kSize == 4) return ReverseRows<uint32_t>(plane);
    if (kSize == 8) return ReverseRows<uint64_t>(plane);
  }
  if (plane.from_column == 0 && plane.to_column == kSize && plane.columns * kSize >= 16) {
    return FillRows<kSize>(plane);
  }
  ForEachElement(plane, [](const char* from, char* to) { std::memcpy(to, from, kSize); });
}

template <typename T>
void CopyAssigning(const Plane& plane) {
  ForEachElement(plane, [](const char* from, char* to) {
    *reinterpret_cast<T*>(to) = *reinterpret_cast<const T*>(from);
  });
}

}  // namespace

void CopyPlainPlane(const Plane& plane) {
  switch (const int64_t bytes = plane.element_bytes) {
    case 1:
      return CopySized<1>(plane);
    case 2:
      return CopySized<2>(plane);
    case 4:
      return CopySized<4>(plane);
    case 8:
      return CopySized<8>(plane);
    case 16:
      return CopySized<16>(plane);
    default:
      ForEachElement(plane, [bytes](const char* from, char* to) { MoveBytes(from, to, bytes); });
  }
}

void CopyStringPlane(const Plane& plane) { CopyAssigning<std::string>(plane); }
void CopyObjectPlane(const Plane& plane) { CopyAssigning<Ref<Object>>(plane); }

}  // namespace rillflow
