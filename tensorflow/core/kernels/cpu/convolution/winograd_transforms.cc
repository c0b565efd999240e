#include "tensorflow/core/kernels/cpu/convolution/winograd_transforms.h"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/convolution/winograd_transforms.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, so that each target gets its own copy.
#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/nn/epilogue-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::cpu::HWY_NAMESPACE {
namespace {

using D = hn::CappedTag<float, kLeastWinogradChannels>;
using V = hn::Vec<D>;
constexpr int64_t kLanes = hn::MaxLanes(D());

HWY_INLINE V Times(float factor, V x) { return hn::Mul(hn::Set(D(), factor), x); }
// y + factor * x, and y - factor * x.
HWY_INLINE V Plus(V y, float factor, V x) { return hn::MulAdd(hn::Set(D(), factor), x, y); }
HWY_INLINE V Minus(V y, float factor, V x) { return hn::NegMulAdd(hn::Set(D(), factor), x, y); }

// Each map below takes one line of a square. The points of F(2, 3) are 0, 1, -1 and infinity.
HWY_INLINE void FromInput(const V (&x)[4], V (&y)[4]) {
  y[0] = hn::Sub(x[0], x[2]);
  y[1] = hn::Add(x[2], x[1]);
  y[2] = hn::Sub(x[2], x[1]);
  y[3] = hn::Sub(x[3], x[1]);
}

HWY_INLINE void FromFilter(const V (&x)[3], V (&y)[4]) {
  const V even = Times(0.5f, hn::Add(x[0], x[2]));
  y[0] = x[0];
  y[1] = Plus(even, 0.5f, x[1]);
  y[2] = Minus(even, 0.5f, x[1]);
  y[3] = x[2];
}

HWY_INLINE void ToFilter(const V (&x)[4], V (&y)[3]) {
  const V sum = hn::Add(x[1], x[2]);
  y[0] = Plus(x[0], 0.5f, sum);
  y[1] = Times(0.5f, hn::Sub(x[1], x[2]));
  y[2] = Plus(x[3], 0.5f, sum);
}

HWY_INLINE void ToOutput(const V (&x)[4], V (&y)[2]) {
  y[0] = hn::Add(x[0], hn::Add(x[1], x[2]));
  y[1] = hn::Add(x[3], hn::Sub(x[1], x[2]));
}

HWY_INLINE void FromOutput(const V (&x)[2], V (&y)[4]) {
  y[0] = x[0];
  y[1] = hn::Add(x[0], x[1]);
  y[2] = hn::Sub(x[0], x[1]);
  y[3] = x[1];
}

// Those of F(4, 3) are 0, a, -a, b, -b and infinity. These round less than the usual 1 and 2.
constexpr float kA = 0.625f, kA2 = kA * kA, kA3 = kA2 * kA;
constexpr float kB = 1.5f, kB2 = kB * kB, kB3 = kB2 * kB;
// One over the product of a point's distances to the others. The maps from the points apply these.
constexpr float kWeight0 = 1 / (kA2 * kB2);
constexpr float kWeightA = 1 / (2 * kA2 * (kA2 - kB2)), kWeightB = 1 / (2 * kB2 * (kB2 - kA2));

HWY_INLINE void FromInput(const V (&x)[6], V (&y)[6]) {
  const V even_a = Minus(x[4], kB2, x[2]), odd_a = Minus(x[3], kB2, x[1]);
  const V even_b = Minus(x[4], kA2, x[2]), odd_b = Minus(x[3], kA2, x[1]);
  y[0] = Minus(even_a, kA2, Minus(x[2], kB2, x[0]));
  y[1] = Plus(even_a, kA, odd_a);
  y[2] = Minus(even_a, kA, odd_a);
  y[3] = Plus(even_b, kB, odd_b);
  y[4] = Minus(even_b, kB, odd_b);
  y[5] = Minus(Minus(x[5], kB2, x[3]), kA2, odd_a);
}

HWY_INLINE void FromFilter(const V (&x)[3], V (&y)[6]) {
  const V even_a = Plus(x[0], kA2, x[2]), even_b = Plus(x[0], kB2, x[2]);
  y[0] = x[0];
  y[1] = Plus(even_a, kA, x[1]);
  y[2] = Minus(even_a, kA, x[1]);
  y[3] = Plus(even_b, kB, x[1]);
  y[4] = Minus(even_b, kB, x[1]);
  y[5] = x[2];
}

HWY_INLINE void ToFilter(const V (&x)[6], V (&y)[3]) {
  const V sum_a = Times(kWeightA, hn::Add(x[1], x[2]));
  const V sum_b = Times(kWeightB, hn::Add(x[3], x[4]));
  y[0] = Plus(hn::Add(sum_a, sum_b), kWeight0, x[0]);
  y[1] = Plus(Times(kWeightA * kA, hn::Sub(x[1], x[2])), kWeightB * kB, hn::Sub(x[3], x[4]));
  y[2] = Plus(Plus(x[5], kA2, sum_a), kB2, sum_b);
}

HWY_INLINE void ToOutput(const V (&x)[6], V (&y)[4]) {
  const V sum_a = Times(kWeightA, hn::Add(x[1], x[2])), difference_a = hn::Sub(x[1], x[2]);
  const V sum_b = hn::Add(x[3], x[4]), difference_b = hn::Sub(x[3], x[4]);
  y[0] = Plus(Plus(sum_a, kWeightB, sum_b), kWeight0, x[0]);
  y[1] = Plus(Times(kWeightA * kA, difference_a), kWeightB * kB, difference_b);
  y[2] = Plus(Times(kA2, sum_a), kWeightB * kB2, sum_b);
  y[3] = Plus(Plus(x[5], kWeightA * kA3, difference_a), kWeightB * kB3, difference_b);
}

HWY_INLINE void FromOutput(const V (&x)[4], V (&y)[6]) {
  const V even_a = Plus(x[0], kA2, x[2]), odd_a = Plus(x[1], kA2, x[3]);
  const V even_b = Plus(x[0], kB2, x[2]), odd_b = Plus(x[1], kB2, x[3]);
  y[0] = x[0];
  y[1] = Plus(even_a, kA, odd_a);
  y[2] = Minus(even_a, kA, odd_a);
  y[3] = Plus(even_b, kB, odd_b);
  y[4] = Minus(even_b, kB, odd_b);
  y[5] = x[3];
}

template <int kIn, int kOut>
using LineMap = void(const V (&)[kIn], V (&)[kOut]);

// Maps the columns and then the rows. Both squares are indexed in row-major order.
template <int kIn, int kOut, LineMap<kIn, kOut> kMap, typename Load, typename Store>
HWY_INLINE void MapSquare(const Load& load, const Store& store) {
  V halfway[kOut][kIn], line[kIn], mapped[kOut];
#pragma GCC unroll 6
  for (int column = 0; column < kIn; ++column) {
#pragma GCC unroll 6
    for (int row = 0; row < kIn; ++row) line[row] = load(row * kIn + column);
    kMap(line, mapped);
#pragma GCC unroll 6
    for (int row = 0; row < kOut; ++row) halfway[row][column] = mapped[row];
  }
#pragma GCC unroll 6
  for (int row = 0; row < kOut; ++row) {
    kMap(halfway[row], mapped);
#pragma GCC unroll 6
    for (int column = 0; column < kOut; ++column) store(row * kOut + column, mapped[column]);
  }
}

template <int kIn, int kOut, LineMap<kIn, kOut> kMap>
void ToPlanes(const float* const* pixels, int64_t first, int64_t channels, Planes planes) {
  for (int64_t next = 0; next < channels; next += kLanes) {
    const int64_t channel = HWY_MIN(next, channels - kLanes);
    float* to = planes.data + channel;
    MapSquare<kIn, kOut, kMap>(
        [&](int i) HWY_ATTR { return hn::LoadU(D(), pixels[i] + (first + channel)); },
        [&](int, V value) HWY_ATTR {
          hn::StoreU(value, D(), to);
          to += planes.stride;
        });
  }
}

template <int kIn, int kOut, LineMap<kIn, kOut> kMap>
bool FromPlanes(Planes planes, int64_t channels, const int64_t* offsets, float* output,
                const gemm::Epilogue<float>& epilogue) {
  // x - x is a NaN unless x is finite, and further bits leave it one.
  V differences = hn::Zero(D());
  for (int64_t next = 0; next < channels; next += kLanes) {
    const int64_t channel = HWY_MIN(next, channels - kLanes);
    const ChannelEpilogue finish(D(), epilogue, channel);
    const float* from = planes.data + channel;
    MapSquare<kIn, kOut, kMap>([&](int i)
                                   HWY_ATTR { return hn::LoadU(D(), from + i * planes.stride); },
                               [&](int i, V sum) HWY_ATTR {
                                 if (offsets[i] < 0) return;
                                 differences = hn::Or(differences, hn::Sub(sum, sum));
                                 finish.Store(sum, output, offsets[i] + channel);
                               });
  }
  for (int i = 0; epilogue.activation && i < kOut * kOut; ++i) {
    if (offsets[i] >= 0) Activate(epilogue, output + offsets[i], channels);
  }
  return hn::AllFalse(D(), hn::IsNaN(differences));
}

void CopyFilter(const float* filter, int64_t tap_size, FilterPart part, float* copy) {
  for (int64_t row = 0; row < part.rows; ++row, filter += part.row_size) {
    for (int64_t column = 0; column < part.columns; column += kLanes, copy += 9 * kLanes) {
#pragma GCC unroll 9
      for (int i = 0; i < 9; ++i) {
        hn::Store(hn::LoadU(D(), filter + i * tap_size + column), D(), copy + i * kLanes);
      }
    }
  }
}

template <int kSide, int kLine>
void FilterLine(const float* copy, FilterPart part, Planes planes) {
  for (int64_t row = 0; row < part.rows; ++row, planes.data += part.row_size) {
    for (int64_t column = 0; column < part.columns; column += kLanes, copy += 9 * kLanes) {
      V halfway[3], mapped[kSide];
#pragma GCC unroll 3
      for (int i = 0; i < 3; ++i) {
        const auto load = [&](int y)
                              HWY_ATTR { return hn::Load(D(), copy + (3 * y + i) * kLanes); };
        FromFilter({load(0), load(1), load(2)}, mapped);
        halfway[i] = mapped[kLine];
      }
      FromFilter(halfway, mapped);
#pragma GCC unroll 6
      for (int i = 0; i < kSide; ++i)
        hn::Store(mapped[i], D(), planes.data + i * planes.stride + column);
    }
  }
}

template <int kSide, int... kLines>
constexpr decltype(WinogradTransforms::from_filter) FilterLines(
    std::integer_sequence<int, kLines...>) {
  return {FilterLine<kSide, kLines>...};
}

template <int kTile, int kSide = kTile + 2>
constexpr WinogradTransforms kTransforms = {
    .from_input = ToPlanes<kSide, kSide, FromInput>,
    .copy_filter = CopyFilter,
    .from_filter = FilterLines<kSide>(std::make_integer_sequence<int, kSide>()),
    .to_filter = FromPlanes<kSide, 3, ToFilter>,
    .to_output = FromPlanes<kSide, kTile, ToOutput>,
    .from_output = ToPlanes<kTile, kSide, FromOutput>,
};

const WinogradTransforms* TransformsOfTile(int tile) {
  return tile == 2 ? &kTransforms<2> : &kTransforms<4>;
}

}  // namespace
}  // namespace rillflow::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow::cpu {

HWY_EXPORT(TransformsOfTile);

const WinogradTransforms& ChooseWinogradTransforms(int tile) {
  return *HWY_DYNAMIC_DISPATCH(TransformsOfTile)(tile);
}

}  // namespace rillflow::cpu
#endif
