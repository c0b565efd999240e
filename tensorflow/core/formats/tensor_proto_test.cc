#include "tensorflow/core/formats/tensor_proto.h"

#include <random>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tensorflow/core/formats/message_arena.h"

namespace rillflow {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// Recorded from upstream's tf.io.serialize_tensor(["a", "bc"]).
const std::string kStrings = "\x08\x07\x12\x04\x12\x02\x08\x02\x42\x01\x61\x42\x02\x62\x63";

TEST(TensorProto, WritesWhatUpstreamWrites) {
  EXPECT_EQ(SerializeTensor(Tensor::Int(1)), "\x08\x03\x12\x00\x22\x04\x01\x00\x00\x00"s);
  EXPECT_EQ(SerializeTensor(Tensor(DType::kFloat32, {0, 2})),
            "\x08\x01\x12\x06\x12\x00\x12\x02\x08\x02"s);
  EXPECT_EQ(SerializeTensor(ParseTensor(kStrings)), kStrings);
}

TEST(TensorProto, RepeatsTheLastListedElement) {
  const Tensor tensor = ParseTensor("\x08\x03\x12\x04\x12\x02\x08\x04\x3a\x02\x01\x02");
  const Dims values = tensor.ToInts();
  EXPECT_THAT(std::vector(values.begin(), values.end()), ElementsAre(1, 2, 2, 2));
}

TEST(TensorProto, RefusesAFalseSizeBeforeAllocating) {
  // float32[2^42], with four bytes of content.
  const auto serialized = "\x08\x01\x12\x0a\x12\x08\x08\x80\x80\x80\x80\x80\x80\x01\x22\x04wxyz"s;
  EXPECT_THAT([&] { ParseTensor(serialized); }, ThrowsMessage<Error>(HasSubstr("has 4 bytes")));
}

TEST(TensorProto, KeepsPartialShapes) {
  MessageArena arena;
  for (const Shape& shape : {Shape(), Shape{kUnknownDim, 3}, Shape::UnknownRank()}) {
    EXPECT_TRUE(ShapeFromProto(ShapeToProto(shape, arena)) == shape) << ToString(shape);
  }
}

TEST(TensorProto, DamagedBytesGiveATensorOrAnError) {
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string bytes = round % 2 ? kStrings : SerializeTensor(Tensor::Ints(Dims{1, 2, 3}));
    bytes[random() % bytes.size()] = random();
    try {
      const Tensor tensor = ParseTensor(bytes);
      EXPECT_EQ(tensor.size(), tensor.shape().num_elements());
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace rillflow
