// What tracing learns of results when it knows only part of the inputs' shapes.
#include "gtest/gtest.h"
#include "tensorflow/core/runtime/expressions.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {
namespace {

constexpr int64_t kAny = kUnknownDim;

class PartialShapesTest : public testing::Test {
 protected:
  Value Input(Shape shape, DType dtype = DType::kFloat32) {
    return tracer_->AddInput(TensorType{dtype, std::move(shape)});
  }
  Value Indices(Shape shape) { return Input(std::move(shape), DType::kInt32); }

  static std::string Inferred(std::string_view op, ValueSpan inputs, const Attrs& attrs = {}) {
    std::string text;
    for (const Value& output : Apply(op, inputs, attrs)) text += ToString(output.shape());
    return text;
  }

 private:
  Ref<Tracer> tracer_ = Tracer::Nested("test");
  TraceScope scope_{tracer_};
};

TEST_F(PartialShapesTest, KnownSizesSurviveShapeArithmetic) {
  const Value x = Input({kAny, 3, 4});
  const Value head = Call("Slice", {ShapeOf(x), Ints({0}), Ints({2})});
  EXPECT_EQ(Inferred("Reshape", {x, Concat({head, Ints({2, 2})})}), "[?,3,2,2]");
  EXPECT_EQ(Inferred("Fill", {Call("Pack", {SizeOf(x, 0), Int(7)}), Int(0)}), "[?,7]");
  EXPECT_EQ(Inferred("BroadcastTo", {Input({5, 1}), Indices({3})}), "[?,5,?]");
  EXPECT_EQ(Inferred("Reshape", {Input({4, 6}), Call("Pack", {Indices({}), Int(8)})}), "[3,8]");
}

TEST_F(PartialShapesTest, JoiningMergesWhatEachValueKnows) {
  const Value rankless = Input(Shape::UnknownRank());
  EXPECT_EQ(Inferred("ConcatV2", {Input({2, kAny}), Input({3, 5}), Int(0)}), "[5,5]");
  EXPECT_EQ(Inferred("ConcatV2", {rankless, Input({3, 5}), Int(-1)}), "[3,?]");
  EXPECT_EQ(Inferred("ConcatV2", {rankless, Input({3, 5}), Indices({})}), "[?,?]");
  EXPECT_EQ(Inferred("Pack", {Input({2, kAny}), Input({kAny, 5})}, {{"axis", -1}}), "[2,5,2]");
  EXPECT_THROW(Concat({Input({kAny, 4}), Input({kAny, 5})}), Error);
}

TEST_F(PartialShapesTest, Splitting) {
  const Value x = Input({kAny, 6});
  EXPECT_EQ(Inferred("Split", {Int(1), x}, {{"num_split", 2}}), "[?,3][?,3]");
  EXPECT_EQ(Inferred("SplitV", {x, Ints({2, -1}), Int(0)}, {{"num_split", 2}}), "[2,6][?,6]");
  EXPECT_EQ(Inferred("Unpack", {x}, {{"num", 2}}), "[6][6]");
}

TEST_F(PartialShapesTest, Slicing) {
  const Value x = Input({kAny, 6, 7});
  const Value begin = Call("Pack", {Indices({}), Int(1)});
  EXPECT_EQ(
      Inferred("StridedSlice", {x, begin, Ints({0, 6}), Ints({1, 2})}, {{"shrink_axis_mask", 1}}),
      "[3,7]");
  EXPECT_EQ(Inferred("Slice", {x, Indices({3}), Ints({2, -1, 3})}), "[2,?,3]");
}

TEST_F(PartialShapesTest, RanksFollowFromOtherInputs) {
  const Value x = Input(Shape::UnknownRank());
  EXPECT_EQ(Inferred("Transpose", {x, Ints({1, 0})}), "[?,?]");
  EXPECT_EQ(Inferred("Tile", {x, Ints({0, 2})}), "[0,?]");
  EXPECT_EQ(Inferred("Pad", {x, Indices({3, 2})}), "[?,?,?]");
  EXPECT_EQ(Inferred("Squeeze", {Input({kAny, 1})}), "<unknown>");
}

TEST_F(PartialShapesTest, Gathering) {
  const Value x = Input({kAny, 6, 7});
  EXPECT_EQ(Inferred("GatherV2", {x, Indices({2, 3}), Int(2)}, {{"batch_dims", 1}}), "[2,6,3]");
  EXPECT_EQ(Inferred("GatherV2", {x, Indices({2, 3}), Indices({})}), "[?,?,?,?]");
  EXPECT_EQ(Inferred("GatherNd", {x, Indices({kAny, 2})}), "[?,7]");
  EXPECT_EQ(Inferred("DynamicPartition", {x, Indices({4, 6})}, {{"num_partitions", 1}}), "[?,7]");
}

}  // namespace
}  // namespace rillflow
