#include "tensorflow/core/kernels/cpu/fourier/fourier.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>
#include <vector>

#include "tensorflow/core/kernels/cpu/fourier/butterflies.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::cpu {
namespace {

// Unlike std::complex, it multiplies without a call.
template <typename T>
struct Pair {
  T re, im;
  Pair operator+(Pair x) const { return {re + x.re, im + x.im}; }
  Pair operator-(Pair x) const { return {re - x.re, im - x.im}; }
  Pair operator*(Pair x) const { return {re * x.re - im * x.im, re * x.im + im * x.re}; }
  Pair operator*(T x) const { return {re * x, im * x}; }
  Pair Conjugate(bool wanted = true) const { return {re, wanted ? -im : im}; }
};

// A tensor seen as [outer, length, inner].
struct Lines {
  Lines(int64_t outer, int64_t length, int64_t inner)
      : outer(outer), length(length), inner(inner) {}
  Lines(const Shape& shape, int axis)
      : Lines(shape.Slice(0, axis).num_elements(), shape[axis],
              shape.Slice(axis + 1).num_elements()) {}
  int64_t count() const { return outer * inner; }
  LineLayout layout() const { return {inner, length * inner, 1, inner}; }
  int64_t outer, length, inner;
};

void ForEachLine(int64_t lines, int64_t length, FunctionRef<void(int64_t)> body) {
  ParallelFor(lines, GrainForCost(8 * length), [&](int64_t begin, int64_t end) {
    for (int64_t line = begin; line < end; ++line) body(line);
  });
}

// exp(-2 pi i k / n), exact at the quarter turns.
template <typename T>
Pair<T> Root(int64_t k, int64_t n) {
  const int64_t quarter = (8 * k + n) / (2 * n);
  const double angle = std::numbers::pi / 2 * (4 * k - quarter * n) / n;
  const T c = std::cos(angle), s = std::sin(angle);
  const Pair<T> turned[] = {{c, -s}, {-s, -c}, {-c, s}, {s, c}};
  return turned[quarter % 4];
}

// The n roots of unity. The tables of the latest lengths are kept, unless they are huge.
template <typename T>
Tensor Roots(int64_t n) {
  constexpr size_t kMostTables = 16;
  constexpr int64_t kLongestKept = 1 << 21;
  static std::mutex mutex;
  static auto& tables = *new std::vector<Tensor>;
  // Never waiting for the lock keeps this safe in a forked child.
  if (const std::unique_lock lock(mutex, std::try_to_lock); lock) {
    if (const auto found = std::ranges::find(tables, n, &Tensor::size); found != tables.end())
      return *found;
  }
  const Tensor table(sizeof(T) == 4 ? DType::kComplex64 : DType::kComplex128, {n});
  ParallelFor(n, GrainForCost(100), [&](int64_t begin, int64_t end) {
    for (int64_t k = begin; k < end; ++k) table.mutable_data<Pair<T>>()[k] = Root<T>(k, n);
  });
  if (const std::unique_lock lock(mutex, std::try_to_lock); lock && n <= kLongestKept) {
    if (tables.size() == kMostTables) tables.erase(tables.begin());
    tables.push_back(table);
  }
  return table;
}

bool HasOnlyFactorsUpTo(int64_t largest, int64_t n) {
  for (int64_t factor = 2; factor <= largest; ++factor) {
    while (n % factor == 0) n /= factor;
  }
  return n == 1;
}

template <typename T>
void Transform(const Lines& lines, bool is_inverse, const Pair<T>* input, Pair<T>* output);

template <typename T>
void RunButterflies(const Lines& lines, bool is_inverse, const Pair<T>* input, Pair<T>* output,
                    const LineLayout& output_layout) {
  const Tensor roots = Roots<T>(lines.length);
  TransformLines<T>({lines.count(), lines.length, roots.data<T>(), is_inverse,
                     is_inverse ? T(1) / lines.length : T(1), &input->re, lines.layout(),
                     &output->re, output_layout});
}

// A long line as a matrix, whose columns and then rows fill the lanes and fit in the cache.
template <typename T>
void TransformAsMatrix(const Lines& lines, bool is_inverse, const Pair<T>* input, Pair<T>* output) {
  const int64_t n = lines.length;
  int64_t rows = std::sqrt(n);
  while (n % rows) --rows;
  const int64_t columns = n / rows;
  const Scratch<Pair<T>> matrix(lines.outer * n);
  const Lines down(lines.outer, rows, columns);
  RunButterflies(down, is_inverse, input, matrix.data(), down.layout());
  const Tensor roots = Roots<T>(n);
  ForEachLine(lines.outer * rows, columns, [&](int64_t line) {
    Pair<T>* row = matrix.data() + line * columns;
    const int64_t step = line % rows;
    for (int64_t j = 0; j < columns; ++j)
      row[j] = row[j] * roots.data<Pair<T>>()[j * step].Conjugate(is_inverse);
  });
  RunButterflies(Lines(lines.outer * rows, columns, 1), is_inverse, matrix.data(), output,
                 {rows, n, 1, rows});
}

// Bluestein's algorithm: the transform is a convolution with a chirp, at a convenient length.
template <typename T>
void TransformByChirp(const Lines& lines, bool is_inverse, const Pair<T>* input, Pair<T>* output) {
  const int64_t n = lines.length;
  int64_t wide = 2 * n - 1;
  while (!HasOnlyFactorsUpTo(5, wide)) ++wide;
  const Scratch<Pair<T>> chirp(n), padded(MultiplyDims(lines.count() + 1, wide));
  std::fill_n(padded.data(), (lines.count() + 1) * wide, Pair<T>{});
  Pair<T>* const filter = padded.data() + lines.count() * wide;
  for (int64_t k = 0, square = 0; k < n; square = (square + 2 * k++ + 1) % (2 * n)) {
    chirp[k] = Root<T>(square, 2 * n).Conjugate(is_inverse);
    filter[k] = filter[(wide - k) % wide] = chirp[k].Conjugate() * (is_inverse ? T(1) / n : T(1));
  }
  ForEachLine(lines.count(), n, [&](int64_t line) {
    const Pair<T>* x = input + lines.layout().start(line);
    for (int64_t k = 0; k < n; ++k) padded[line * wide + k] = x[k * lines.inner] * chirp[k];
  });
  Transform(Lines(lines.count() + 1, wide, 1), false, padded.data(), padded.data());
  ForEachLine(lines.count(), wide, [&](int64_t line) {
    Pair<T>* x = padded.data() + line * wide;
    for (int64_t k = 0; k < wide; ++k) x[k] = x[k] * filter[k];
  });
  Transform(Lines(lines.count(), wide, 1), true, padded.data(), padded.data());
  ForEachLine(lines.count(), n, [&](int64_t line) {
    Pair<T>* y = output + lines.layout().start(line);
    for (int64_t k = 0; k < n; ++k) y[k * lines.inner] = padded[line * wide + k] * chirp[k];
  });
}

template <typename T>
void Transform(const Lines& lines, bool is_inverse, const Pair<T>* input, Pair<T>* output) {
  constexpr int64_t kLongestDirect = 4096;
  if (!HasOnlyFactorsUpTo(kLargestRadix, lines.length)) {
    TransformByChirp(lines, is_inverse, input, output);
  } else if (lines.length > kLongestDirect && lines.inner == 1) {
    TransformAsMatrix(lines, is_inverse, input, output);
  } else {
    RunButterflies(lines, is_inverse, input, output, lines.layout());
  }
}

// Lines are taken in groups that stay in the cache, on one thread if there are many.
void ForEachGroup(const Lines& lines, FunctionRef<void(int64_t, int64_t)> body) {
  constexpr int64_t kGroup = 16;
  ParallelFor(lines.outer, kGroup * GrainForCost(kGroup * 4 * lines.length),
              [&](int64_t begin, int64_t end) {
                for (; begin < end; begin += kGroup) body(begin, std::min(kGroup, end - begin));
              });
}

template <typename T>
void TransformReal(const Lines& lines, const T* signal, Pair<T>* spectrum) {
  const int64_t n = lines.length, half = n / 2, inner = lines.inner;
  if (n % 2 || inner > 1) {
    const Scratch<Pair<T>> whole(lines.count() * n);
    for (int64_t i = 0; i < lines.count() * n; ++i) whole[i] = {signal[i], 0};
    Transform(lines, false, whole.data(), whole.data());
    for (int64_t i = 0; i < lines.outer; ++i)
      std::copy_n(&whole[i * n * inner], (half + 1) * inner, spectrum + i * (half + 1) * inner);
    return;
  }
  const Tensor roots = Roots<T>(n);
  ForEachGroup(lines, [&](int64_t first, int64_t count) {
    const Scratch<Pair<T>> packed(count * half);
    Transform(Lines(count, half, 1), false, reinterpret_cast<const Pair<T>*>(signal + first * n),
              packed.data());
    for (int64_t i = 0; i < count; ++i) {
      const Pair<T>* z = &packed[i * half];
      Pair<T>* bins = spectrum + (first + i) * (half + 1);
      bins[0] = {z->re + z->im, 0}, bins[half] = {z->re - z->im, 0};
      Untangle(half, roots.data<T>(), false, &z->re, &bins->re);
    }
  });
}

template <typename T>
void InvertReal(const Lines& lines, const Pair<T>* spectrum, T* signal) {
  const int64_t n = lines.length, half = n / 2, inner = lines.inner;
  if (n % 2 || inner > 1) {
    const Scratch<Pair<T>> whole(lines.count() * n);
    for (int64_t row = 0; row < lines.outer * n; ++row) {
      const int64_t k = row % n;
      const Pair<T>* bins = spectrum + (row / n * (half + 1) + std::min(k, n - k)) * inner;
      for (int64_t i = 0; i < inner; ++i) whole[row * inner + i] = bins[i].Conjugate(k > half);
    }
    Transform(lines, true, whole.data(), whole.data());
    for (int64_t i = 0; i < lines.count() * n; ++i) signal[i] = whole[i].re;
    return;
  }
  const Tensor roots = Roots<T>(n);
  ForEachGroup(lines, [&](int64_t first, int64_t count) {
    auto* const packed = reinterpret_cast<Pair<T>*>(signal + first * n);
    for (int64_t i = 0; i < count; ++i) {
      const Pair<T>* bins = spectrum + (first + i) * (half + 1);
      packed[i * half] = {(bins[0].re + bins[half].re) / 2, (bins[0].re - bins[half].re) / 2};
      Untangle(half, roots.data<T>(), true, &bins->re, &packed[i * half].re);
    }
    Transform(Lines(count, half, 1), true, packed, packed);
  });
}

// Calls the body with the type of a complex tensor's parts, unless there is nothing to write.
template <typename Body>
void WithPrecision(const Tensor& output, const Body& body) {
  if (output.size() > 0) RealDType(output.dtype()) == DType::kFloat32 ? body(0.0f) : body(0.0);
}

}  // namespace

void Fourier(const Tensor& input, int axis, bool is_inverse, const Tensor& output) {
  WithPrecision(output, [&]<typename T>(T) {
    Transform(Lines(input.shape(), axis), is_inverse, input.data<Pair<T>>(),
              output.mutable_data<Pair<T>>());
  });
}

void RealFourier(const Tensor& signal, int axis, const Tensor& spectrum) {
  WithPrecision(spectrum, [&]<typename T>(T) {
    TransformReal(Lines(signal.shape(), axis), signal.data<T>(), spectrum.mutable_data<Pair<T>>());
  });
}

void InverseRealFourier(const Tensor& spectrum, int axis, const Tensor& signal) {
  WithPrecision(signal, [&]<typename T>(T) {
    InvertReal(Lines(signal.shape(), axis), spectrum.data<Pair<T>>(), signal.mutable_data<T>());
  });
}

}  // namespace rillflow::cpu
