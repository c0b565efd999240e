// The products that the engine leaves to loops of their own: tiny ones, and those of integers.
#include "tensorflow/core/kernels/cpu/gemm/matmul.h"

#include <algorithm>
#include <vector>

#include "tensorflow/core/kernels/cpu/simd/test_support.h"

namespace rillflow {
namespace {

// A batch of matrices times as many transposed ones. Elements are multiples of `unit`.
template <typename T>
void ExpectProducts(DType dtype, int64_t rows, int64_t depth, int64_t columns, T unit = 1) {
  constexpr int64_t kBatch = 3;
  const Tensor a(dtype, {kBatch, rows, depth}), b(dtype, {kBatch, columns, depth});
  for (const Tensor* operand : {&a, &b}) {
    std::ranges::transform(SmallIntegers<T>(operand->size(), operand == &a ? 1 : 2),
                           operand->mutable_data<T>(), [&](T x) { return x * unit; });
  }
  std::vector<T> expected(kBatch * rows * columns);
  for (int64_t i = 0; i < expected.size(); ++i) {
    const int64_t row = i / columns, column = row / rows * columns + i % columns;
    for (int64_t k = 0; k < depth; ++k) {
      expected[i] += a.data<T>()[row * depth + k] * b.data<T>()[column * depth + k];
    }
  }
  OnEveryTargetAndThreadCount([&] {
    const Tensor product(dtype, {kBatch, rows, columns});
    MatMul({a}, {b, /*transpose=*/true}, product);
    EXPECT_TRUE(std::equal(expected.begin(), expected.end(), product.data<T>()))
        << ToString(a) << " times " << ToString(b);
  });
}

TEST(MatMul, TinyBatches) {
  for (int64_t columns = 1; columns <= 4; ++columns) {
    ExpectProducts<float>(DType::kFloat32, 5, 7, columns);
    ExpectProducts<double>(DType::kFloat64, 2, columns - 1, columns);
  }
}

TEST(MatMul, IntegersWrapAround) {
  for (int64_t depth : {0, 5, 300}) {
    ExpectProducts<uint32_t>(DType::kInt32, 70, depth, 19, 0x9e3779b9);
    ExpectProducts<uint64_t>(DType::kInt64, 7, depth, 11, 0x9e3779b97f4a7c15);
  }
}

}  // namespace
}  // namespace rillflow
