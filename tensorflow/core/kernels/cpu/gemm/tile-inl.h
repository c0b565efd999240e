// The register tile: a few rows of A times one panel of B.
#if defined(RILLFLOW_GEMM_TILE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef RILLFLOW_GEMM_TILE_INL_H_
#undef RILLFLOW_GEMM_TILE_INL_H_
#else
#define RILLFLOW_GEMM_TILE_INL_H_
#endif

#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/gemm/simd_kernels.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::gemm::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The sums, one row of the panel and a broadcast element must all fit in registers.
inline constexpr int kTileVectors = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 2 : 4;

template <typename T>
inline constexpr int64_t kLanes = hn::MaxLanes(hn::ScalableTag<T>());
template <typename T>
inline constexpr int64_t kPanelWidth = kTileVectors * kLanes<T>;

// Stores fewer lanes than a vector has. AVX2's masked store is microcoded on AMD, and much slower.
template <typename D>
HWY_INLINE void StoreFew(hn::Vec<D> value, D d, hn::TFromD<D>* to, size_t count) {
  if constexpr (!HWY_MEM_OPS_MIGHT_FAULT) {
    hn::StoreN(value, d, to, count);
  } else if constexpr (constexpr size_t kHalf = hn::MaxLanes(D()) / 2; kHalf > 0) {
    const hn::Half<D> half;
    auto rest = hn::LowerHalf(half, value);
    if (count & kHalf) {
      hn::StoreU(rest, half, to);
      rest = hn::UpperHalf(half, value);
      to += kHalf;
    }
    StoreFew(rest, half, to, count);
  }
}

template <typename V>
HWY_INLINE V ClampKeepingNaN(V value, V lower, V upper) {
#if HWY_ARCH_X86
  return hn::Min(upper, hn::Max(lower, value));  // With a NaN, these give their second operand.
#else
  value = hn::IfThenElse(hn::Lt(value, lower), lower, value);
  return hn::IfThenElse(hn::Gt(value, upper), upper, value);
#endif
}

// Applies the epilogue to a whole vector, or else to `count` lanes, `offset` elements into `c`.
template <bool kWhole, typename T>
HWY_INLINE void StoreLanes(const T* sums, const Epilogue<T>& epilogue, T* c, int64_t offset,
                           int64_t column, size_t count) {
  const hn::ScalableTag<T> d;
  auto load = [&](const T* from)
                  HWY_ATTR { return kWhole ? hn::LoadU(d, from) : hn::LoadN(d, from, count); };
  auto value = load(sums);
  if (epilogue.accumulate) value = hn::Add(value, load(c + offset));
  if (epilogue.scale) value = hn::Mul(value, load(epilogue.scale + column));
  if (epilogue.bias) value = hn::Add(value, load(epilogue.bias + column));
  if (epilogue.residual) value = hn::Add(value, load(epilogue.residual + offset));
  if (epilogue.clamp) {
    value = ClampKeepingNaN(value, hn::Set(d, epilogue.lower), hn::Set(d, epilogue.upper));
  }
  kWhole ? hn::StoreU(value, d, c + offset) : StoreFew(value, d, c + offset, count);
}

template <typename T>
HWY_NOINLINE void StoreRegion(const T* sums, int64_t sums_stride, const OutputBlock<T>& c,
                              int64_t first_row, int64_t rows, int64_t first_column,
                              int64_t columns) {
  // Copies, which the stores below cannot alias.
  const Epilogue<T> epilogue = c.epilogue;
  T* const data = c.data;
  const int64_t* const row_offsets = c.row_offsets + first_row;
  const int64_t whole = columns & -kLanes<T>;
  for (int64_t i = 0; i < rows; ++i, sums += sums_stride) {
    const int64_t offset = row_offsets[i] + first_column;
    for (int64_t j = 0; j < whole; j += kLanes<T>) {
      StoreLanes<true>(sums + j, epilogue, data, offset + j, first_column + j, 0);
    }
    if (whole == columns) continue;
    StoreLanes<false>(sums + whole, epilogue, data, offset + whole, first_column + whole,
                      columns - whole);
  }
}

template <typename T>
void StoreSums(const T* sums, int64_t sums_stride, const OutputBlock<T>& c) {
  StoreRegion(sums, sums_stride, c, 0, c.rows, 0, c.columns);
}

// A statement for each vector (i, j) of a tile, unrolled so that the tile stays in registers.
#define RF_FOR_TILE(i, j)                                 \
  _Pragma("GCC unroll 8") for (int i = 0; i < kRows; ++i) \
      _Pragma("GCC unroll 4") for (int j = 0; j < kVectors; ++j)

inline constexpr int kUnrolled = 8;

template <typename Vector>
HWY_INLINE void AddProduct(Vector a, Vector b, Vector& sum) {
#if HWY_ARCH_X86 && HWY_NATIVE_FMA
  if constexpr (sizeof(hn::TFromV<Vector>) == 4) {
    // Left to itself, GCC moves the sums of an unrolled tile between registers, and spills some.
    asm volatile("vfmadd231ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return;
  }
#endif
  sum = hn::MulAdd(a, b, sum);
}

template <typename T, typename Vector, int kRows, int kVectors>
HWY_INLINE void AddTerm(const T* const (&a_rows)[kRows], int64_t at, const T* b_row,
                        Vector (&sums)[kRows][kVectors]) {
  const hn::ScalableTag<T> d;
  Vector right[kVectors];
#pragma GCC unroll 4
  for (int j = 0; j < kVectors; ++j) right[j] = hn::LoadU(d, b_row + j * kLanes<T>);
  RF_FOR_TILE(i, j) AddProduct(hn::Set(d, a_rows[i][at]), right[j], sums[i][j]);
}

// Computes the tiles of kRows rows from `row` that start in the columns [column, end). A kStep
// other than zero is A's step, and says that B's panels are dense. The loop is then unrolled with
// constant offsets: on a core that two threads share, the number of instructions sets the pace.
template <typename T, int kRows, int kVectors, int kStep = 0>
HWY_NOINLINE void MultiplyTiles(const LeftBlock<T>& a, const Panels<T>& b, const OutputBlock<T>& c,
                                Lookahead& ahead, int64_t row, int64_t column, int64_t end) {
  const hn::ScalableTag<T> d;
  using Vector = hn::Vec<decltype(d)>;
  constexpr int64_t kWidth = kVectors * kLanes<T>;
  const int64_t* const c_rows = c.row_offsets + row;
  const int64_t step = kStep ? kStep : a.step, b_stride = kStep ? kPanelWidth<T> : b.row_stride;
  const T* a_rows[kRows];
#pragma GCC unroll 8
  for (int i = 0; i < kRows; ++i) a_rows[i] = a.data + a.row_offsets[row + i];

  const T* panel = b.data + column / kPanelWidth<T> * b.panel_stride;
  for (; column < end; column += kPanelWidth<T>, panel += b.panel_stride) {
    T* const out = c.data + column;
    Vector sums[kRows][kVectors];
    RF_FOR_TILE(i, j) {
      sums[i][j] = hn::Zero(d);
      if (j % 2 == 0) continue;
      const int64_t last = column + c_rows[i] + (j + 1) * kLanes<T> - 1;
      __builtin_prefetch(c.data + last);
      if (c.epilogue.residual) __builtin_prefetch(c.epilogue.residual + last);
    }

    const T* b_row = panel;
    const char* wanted = ahead.next;
    const int64_t wanted_step = ahead.step;
    for (const Run *run = a.runs, *last = run + a.run_count; run != last; ++run) {
      int64_t at = run->offset;
      if constexpr (kStep != 0) {
        const T* const b_unrolled = b_row + (run->length & -kUnrolled) * b_stride;
        while (b_row != b_unrolled) {
          __builtin_prefetch(wanted, 0, 2);
          wanted += wanted_step;
#pragma GCC unroll 8
          for (int k = 0; k < kUnrolled; ++k)
            AddTerm(a_rows, at + k * step, b_row + k * b_stride, sums);
          at += kUnrolled * step, b_row += kUnrolled * b_stride;
          // Keeps one index for all rows. GCC would set up and advance a pointer for each.
          asm("" : "+r"(at), "+r"(b_row));
        }
      }
      for (int64_t left = kStep ? run->length & (kUnrolled - 1) : run->length; left > 0; --left) {
        AddTerm(a_rows, at, b_row, sums);
        at += step, b_row += b_stride;
      }
    }
    if constexpr (kStep != 0) ahead.AdvanceTo(wanted);

    if (column + kWidth > c.columns) {
      // One shared routine serves the edge, so that the variants of the tile stay small.
      HWY_ALIGN T spilled[kRows * kWidth];
      RF_FOR_TILE(i, j) hn::Store(sums[i][j], d, spilled + i * kWidth + j * kLanes<T>);
      return StoreRegion(spilled, kWidth, c, row, kRows, column, c.columns - column);
    }
    if (c.epilogue.accumulate) {
      RF_FOR_TILE(i, j) {
        sums[i][j] = hn::Add(sums[i][j], hn::LoadU(d, out + c_rows[i] + j * kLanes<T>));
      }
    }
    if (const T* scale = c.epilogue.scale) {
      RF_FOR_TILE(i, j) {
        sums[i][j] = hn::Mul(sums[i][j], hn::LoadU(d, scale + column + j * kLanes<T>));
      }
    }
    if (const T* bias = c.epilogue.bias) {
      RF_FOR_TILE(i, j) {
        sums[i][j] = hn::Add(sums[i][j], hn::LoadU(d, bias + column + j * kLanes<T>));
      }
    }
    if (const T* residual = c.epilogue.residual) {
      residual += column;
      RF_FOR_TILE(i, j) {
        sums[i][j] = hn::Add(sums[i][j], hn::LoadU(d, residual + c_rows[i] + j * kLanes<T>));
      }
    }
    if (c.epilogue.clamp) {
      const Vector lower = hn::Set(d, c.epilogue.lower), upper = hn::Set(d, c.epilogue.upper);
      RF_FOR_TILE(i, j) sums[i][j] = ClampKeepingNaN(sums[i][j], lower, upper);
    }
    RF_FOR_TILE(i, j) hn::StoreU(sums[i][j], d, out + c_rows[i] + j * kLanes<T>);
  }
}

#undef RF_FOR_TILE

// Only the tiles that do most of the work are worth their unrolled code.
template <typename T, int kRows>
HWY_INLINE auto ChooseFullTiles(const LeftBlock<T>& a, const Panels<T>& b) {
  if constexpr (HWY_NATIVE_FMA && sizeof(T) == 4 && kRows >= 4) {
    if (b.row_stride == kPanelWidth<T>) {
      if (a.step == 1) return MultiplyTiles<T, kRows, kTileVectors, 1>;
      if (a.step == kTileRows) return MultiplyTiles<T, kRows, kTileVectors, kTileRows>;
    }
  }
  return MultiplyTiles<T, kRows, kTileVectors>;
}

// Computes kRows whole rows: full panels, then the narrowest tile that covers the rest.
template <typename T, int kRows>
void MultiplyRows(const LeftBlock<T>& a, const Panels<T>& b, const OutputBlock<T>& c,
                  Lookahead& ahead, int64_t row) {
  const int64_t vectors = (c.columns + kLanes<T> - 1) / kLanes<T>;
  const int64_t edge = vectors / kTileVectors * kPanelWidth<T>, rest = vectors % kTileVectors;
  if (edge > 0) ChooseFullTiles<T, kRows>(a, b)(a, b, c, ahead, row, 0, edge);
  if (rest == 1) MultiplyTiles<T, kRows, 1>(a, b, c, ahead, row, edge, c.columns);
  if constexpr (kTileVectors == 4) {
    if (rest == 2) MultiplyTiles<T, kRows, 2>(a, b, c, ahead, row, edge, c.columns);
    if (rest == 3) MultiplyTiles<T, kRows, 3>(a, b, c, ahead, row, edge, c.columns);
  }
}

template <typename T>
void MultiplyBlock(const LeftBlock<T>& a, const Panels<T>& b, const OutputBlock<T>& c,
                   Lookahead& ahead) {
  static constexpr decltype(&MultiplyRows<T, 1>) kByHeight[kTileRows] = {
      MultiplyRows<T, 1>, MultiplyRows<T, 2>, MultiplyRows<T, 3>,
      MultiplyRows<T, 4>, MultiplyRows<T, 5>, MultiplyRows<T, 6>};
  for (int64_t row = 0, height; row < c.rows; row += height) {
    // A short tile cannot hide the latency of its sums, so the last two share their rows evenly.
    const int64_t left = c.rows - row;
    height = left <= kTileRows ? left : HWY_MIN(kTileRows, (left + 1) / 2);
    kByHeight[height - 1](a, b, c, ahead, row);
  }
}

}  // namespace rillflow::gemm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
