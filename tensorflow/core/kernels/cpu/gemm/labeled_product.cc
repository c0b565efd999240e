#include "tensorflow/core/kernels/cpu/gemm/labeled_product.h"

#include <algorithm>

namespace rillflow::gemm {
namespace {

enum Matrix { kA, kB, kC };
using Axis = LabeledProduct::Axis;
using Axes = SmallVector<Axis, 4>;

// Shorter contiguous stretches are faster to copy into long ones first.
constexpr int64_t kShortestStretch = 16;

// False for an empty tensor or a repeated label.
bool AddAxes(const LabeledShape& shape, Matrix matrix, Axes& axes) {
  int64_t stride = 1;
  for (int i = shape.sizes.size() - 1; i >= 0; stride *= shape.sizes[i--]) {
    if (shape.sizes[i] == 1) continue;
    Axis* axis = std::ranges::find(axes, shape.labels[i], &Axis::label);
    if (axis == axes.end()) {
      axes.push_back({shape.labels[i], shape.sizes[i], {}});
      axis = &axes.back();
    }
    if (shape.sizes[i] == 0 || axis->strides[matrix] != 0) return false;
    axis->strides[matrix] = stride;
  }
  return true;
}

void SortOutermostFirst(Axes& axes, Matrix matrix) {
  for (Axis* first = axes.begin(); first != axes.end(); ++first) {
    const auto stride = [&](const Axis& axis) { return axis.strides[matrix]; };
    std::swap(*first, *std::ranges::max_element(first, axes.end(), {}, stride));
  }
}

Nest NestOf(const Axes& axes, Matrix matrix) {
  if (axes.empty()) return {};
  Nest nest(axes[0].size, axes[0].strides[matrix]);
  for (int i = 1; i < axes.size(); ++i) nest.Append(axes[i].size, axes[i].strides[matrix]);
  return nest;
}

bool IsContiguous(const Axes& axes, const Nest& nest) {
  return !axes.empty() && nest.step() == 1 &&
         (nest.is_linear() || axes.back().size >= kShortestStretch);
}

}  // namespace

std::optional<LabeledProduct> LabeledProduct::Find(const LabeledShape& x, const LabeledShape& y,
                                                   const LabeledShape& output) {
  // The output's axes come first, from the innermost.
  Axes axes;
  if (!AddAxes(output, kC, axes) || axes.empty() || !AddAxes(x, kA, axes) ||
      !AddAxes(y, kB, axes)) {
    return std::nullopt;
  }
  LabeledProduct product;
  if (axes[0].strides[kA] != 0) {
    product.right_operand_ = 0;
    for (Axis& axis : axes) std::swap(axis.strides[kA], axis.strides[kB]);
  }
  product.column_stride_ = axes[0].strides[kB];

  Axes rows, depth;
  bool has_further_columns = false;
  for (const Axis& axis : axes) {
    const auto [a, b, c] = axis.strides;
    if ((a != 0) + (b != 0) + (c != 0) < 2) return std::nullopt;
    if (a == 0 && c == product.columns_ && b == c * product.column_stride_) {
      product.columns_ *= axis.size;
    } else {
      (b == 0 ? rows : c == 0 ? depth : product.batch_).push_back(axis);
      has_further_columns |= a == 0;
    }
  }
  if (product.columns_ < (has_further_columns ? 4 * kShortestStretch : 2) ||
      std::max(rows.size(), depth.size()) > Nest::kMostLoops) {
    return std::nullopt;
  }
  SortOutermostFirst(rows, kA);
  SortOutermostFirst(depth, product.column_stride_ == 1 ? kA : kB);
  product.a_rows_ = NestOf(rows, kA), product.c_rows_ = NestOf(rows, kC);
  product.a_depth_ = NestOf(depth, kA), product.b_depth_ = NestOf(depth, kB);
  const bool reads_a = IsContiguous(depth, product.a_depth_) || IsContiguous(rows, product.a_rows_);
  const bool reads_b = product.column_stride_ == 1 || IsContiguous(depth, product.b_depth_);
  return reads_a && reads_b ? std::optional(product) : std::nullopt;
}

template <typename T>
void LabeledProduct::Run(const T* a, const T* b, T* output, const Epilogue<T>& epilogue,
                         const PackedMatrix<T>* packed_b) const {
  int64_t count = 1;
  for (const Axis& axis : batch_) count *= axis.size;
  MultiplyEach<T>(count, [&](int64_t index) -> Product<T> {
    int64_t offsets[3] = {};
    for (const Axis& axis : batch_) {
      for (Matrix matrix : {kA, kB, kC})
        offsets[matrix] += index % axis.size * axis.strides[matrix];
      index /= axis.size;
    }
    return {{a + offsets[kA], a_rows_, a_depth_},
            Right(packed_b ? nullptr : b + offsets[kB]),
            {output + offsets[kC], c_rows_},
            epilogue.At(offsets[kC], 0),
            packed_b};
  });
}

template void LabeledProduct::Run(const float*, const float*, float*, const Epilogue<float>&,
                                  const PackedMatrix<float>*) const;
template void LabeledProduct::Run(const double*, const double*, double*, const Epilogue<double>&,
                                  const PackedMatrix<double>*) const;

}  // namespace rillflow::gemm
