// Stockham's FFT on several lines at once, one in each lane of a vector.
#pragma once

#include <cstdint>

namespace rillflow::cpu {

// A length with a larger prime factor needs Bluestein's algorithm.
inline constexpr int64_t kLargestRadix = 61;

// Where lines of complex numbers lie, in complex numbers. Line i starts at
// i / group * group_step + i % group * line_step.
struct LineLayout {
  int64_t group = 1;
  int64_t group_step = 0;
  int64_t line_step = 0;
  int64_t element_step = 1;

  int64_t start(int64_t line) const { return line / group * group_step + line % group * line_step; }
};

// Complex numbers are pairs of T. The output may be the input, if their layouts are equal.
template <typename T>
struct LineTransform {
  int64_t lines = 0;
  int64_t length = 0;
  // exp(-2 pi i k / length), for each k below the length.
  const T* roots = nullptr;
  bool is_inverse = false;
  T scale = 1;
  const T* input = nullptr;
  LineLayout input_layout;
  T* output = nullptr;
  LineLayout output_layout;
};

template <typename T>
void TransformLines(const LineTransform<T>& transform);

// A real line of even length is transformed as a complex one of half the length. This gives the
// bins k and half - k of one of the two spectra from those of the other, for 0 < k < half.
template <typename T>
void Untangle(int64_t half, const T* roots, bool is_inverse, const T* from, T* to);

}  // namespace rillflow::cpu
