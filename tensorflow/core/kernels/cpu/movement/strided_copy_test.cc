#include "tensorflow/core/kernels/cpu/movement/strided_copy.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

#include "gtest/gtest.h"
#include "tensorflow/core/kernels/cpu/movement/transpose.h"
#include "tensorflow/core/kernels/cpu/simd/targets.h"

namespace rillflow {
namespace {

constexpr DType kOneOfEachSize[] = {DType::kUInt8, DType::kFloat16, DType::kFloat32, DType::kInt64,
                                    DType::kComplex128};

Tensor RandomBytes(DType dtype, Shape shape, std::mt19937& random) {
  Tensor tensor(dtype, std::move(shape));
  std::generate_n(tensor.mutable_data<char>(), tensor.bytes(), std::ref(random));
  return tensor;
}

void ExpectCopied(IntSpan box, const Tensor& from, const Layout& layout, const Tensor& copy) {
  const int64_t bytes = DTypeSize(from.dtype());
  for (int64_t i = 0; i < copy.size(); ++i) {
    int64_t offset = layout.offset, rest = i;
    for (int axis = box.size() - 1; axis >= 0; rest /= box[axis--]) {
      offset += rest % box[axis] * layout.strides[axis];
    }
    ASSERT_EQ(std::memcmp(from.data<char>() + offset * bytes, copy.data<char>() + i * bytes, bytes),
              0)
        << ToString(copy) << " at " << i << ", strides " << StrJoin(layout.strides);
  }
}

TEST(StridedCopyTest, MatchesElementwiseCopyForRandomLayouts) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const int rank = random() % 6;
    Dims dims(rank), perm(rank);
    for (int64_t& size : dims) size = 1 + random() % (rank > 3 ? 5 : 24);
    std::iota(perm.begin(), perm.end(), 0);
    if (trial % 2) std::shuffle(perm.begin(), perm.end(), random);
    const Tensor from = RandomBytes(kOneOfEachSize[random() % 5], dims, random);

    Dims box = Permute(dims, perm);
    Layout layout{0, Permute(Strides(dims), perm)};
    for (int i = 0; i < rank; ++i) {
      constexpr int kSteps[] = {1, 1, 1, 1, 0, -1, 2, -3};
      const int step = kSteps[random() % 8];
      if (step < 0) layout.offset += (box[i] - 1) * layout.strides[i];
      if (step != 0) box[i] = (box[i] - 1) / std::abs(step) + 1;
      layout.strides[i] *= step;
    }
    const Tensor copy(from.dtype(), box);
    StridedCopy(box, from, layout, copy, Dense(box));
    ExpectCopied(box, from, layout, copy);
  }
}

TEST(StridedCopyTest, TransposesOnEveryTarget) {
  std::mt19937 random(2);
  const Dims perm{0, 2, 1};
  ForEachSimdTarget([&](const std::string& target) {
    SCOPED_TRACE(target);
    for (DType dtype : kOneOfEachSize) {
      for (const Dims& dims :
           {Dims{2, 301, 277}, Dims{3, 33, 17}, Dims{1, 70, 1024}, Dims{1, 3, 9000}}) {
        const Tensor input = RandomBytes(dtype, dims, random);
        ExpectCopied(Permute(dims, perm), input, {0, Permute(Strides(dims), perm)},
                     Transpose(input, perm));
      }
    }
  });
}

TEST(StridedCopyTest, TransposesStrings) {
  const Tensor input(DType::kString, {2, 3});
  for (int i = 0; i < 6; ++i) input.mutable_data<std::string>()[i] = std::string(40, 'a' + i);
  const Tensor output = Transpose(input, Dims{1, 0});
  std::string initials;
  for (int i = 0; i < 6; ++i) initials += output.data<std::string>()[i].at(39);
  EXPECT_EQ(initials, "adbecf");
}

TEST(StridedCopyTest, MovingUnitAxesSharesData) {
  const Tensor input = Tensor::Zeros(DType::kFloat32, {4, 1, 5});
  EXPECT_EQ(Transpose(input, Dims{1, 0, 2}).data(), input.data());
}

}  // namespace
}  // namespace rillflow
