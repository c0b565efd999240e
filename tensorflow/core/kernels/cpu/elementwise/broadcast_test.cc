#include "tensorflow/core/kernels/cpu/elementwise/broadcast.h"

#include <cstring>
#include <random>

#include "gtest/gtest.h"
#include "tensorflow/core/kernels/cpu/elementwise/formula.h"

namespace rillflow {
namespace {

// The bytes of the element of `input` that lies under element `position` of `shape`.
const char* ElementUnder(const Tensor& input, const Shape& shape, int64_t position) {
  int64_t offset = 0, stride = DTypeSize(input.dtype());
  for (int back = 1; back <= input.rank(); position /= shape.dim(-back++)) {
    offset += position % shape.dim(-back) % input.dim(-back) * stride;
    stride *= input.dim(-back);
  }
  return input.data<char>() + offset;
}

// Random bytes, under `shape` with some leading axes dropped and some others made one.
Tensor RandomOperand(DType dtype, const Shape& shape, std::mt19937& random) {
  Shape own = shape.Slice(random() % 3 == 0 ? random() % (shape.rank() + 1) : 0);
  for (int64_t& size : own.dims()) size = random() % 3 == 0 ? 1 : size;
  Tensor operand(dtype, own);
  for (int64_t i = 0; i < operand.bytes(); ++i) {
    operand.mutable_data<uint8_t>()[i] = random() % (dtype == DType::kBool ? 2 : 256);
  }
  return operand;
}

TEST(RunLoop, AgreesWithIndexArithmetic) {
  const DType dtypes[] = {DType::kInt8, DType::kFloat16, DType::kFloat32, DType::kInt64,
                          DType::kComplex128};
  const int64_t sizes[] = {1, 2, 2, 3, 3, 5, 10, 47, 159, 160, 1100};
  std::mt19937 random(1);
  for (int round = 0; round < 600; ++round) {
    Shape shape;
    for (int axes = random() % 8; axes > 0; --axes) {
      const int64_t size = sizes[random() % std::size(sizes)];
      if (shape.num_elements() * size < 20000) shape.dims().push_back(size);
    }
    const DType dtype = dtypes[round % std::size(dtypes)];
    const Tensor condition = RandomOperand(DType::kBool, shape, random);
    const Tensor yes = RandomOperand(dtype, shape, random),
                 no = RandomOperand(dtype, shape, random);
    const Tensor output(dtype, shape);
    // A high cost makes threads split even a small tensor.
    RunLoop(FormulaLoop(Formula::kSelect, dtype), {&condition, &yes, &no}, output,
            round % 2 ? 1 : 100);
    for (int64_t i = 0; i < output.size(); ++i) {
      const char* expected = ElementUnder(*ElementUnder(condition, shape, i) ? yes : no, shape, i);
      ASSERT_EQ(std::memcmp(ElementUnder(output, shape, i), expected, DTypeSize(dtype)), 0)
          << "element " << i << " of " << ToString(output) << " from " << ToString(condition)
          << ToString(yes) << ToString(no);
    }
  }
}

TEST(RunLoop, WorksInPlace) {
  const Tensor matrix(DType::kFloat32, {300, 10}), row(DType::kFloat32, {10});
  for (int i = 0; i < 3000; ++i) matrix.mutable_data<float>()[i] = i;
  for (int i = 0; i < 10; ++i) row.mutable_data<float>()[i] = i;
  RunLoop(FormulaLoop(Formula::kSub, DType::kFloat32), {&matrix, &row}, matrix);
  for (int i = 0; i < 3000; ++i) ASSERT_EQ(matrix.data<float>()[i], i - i % 10);
}

}  // namespace
}  // namespace rillflow
