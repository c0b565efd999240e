// Indexes that pass their checksums, but contradict themselves.
#include "tensorflow/core/formats/checkpoint/bundle_reader.h"

#include <gtest/gtest.h>

#include "tensorflow/core/formats/checkpoint/bundle_writer.h"

namespace rillflow {
namespace {

// Saves two slices, of two elements each, of the tensor "v".
std::string SaveSlices(const char* name, const char* first, const char* second) {
  const std::string prefix = files::JoinPath(testing::TempDir(), name);
  BundleWriter writer(prefix);
  writer.Add("v", Tensor::Ints(Dims{1, 2}, DType::kInt32), TensorSlice::Parse(first));
  writer.Add("v", Tensor::Ints(Dims{3, 4}, DType::kInt32), TensorSlice::Parse(second));
  writer.Finish();
  return prefix;
}

Code OutcomeOfReading(const std::string& prefix) {
  try {
    BundleReader(prefix).Read("v");
  } catch (const Error& error) {
    return error.code();
  }
  return Code::kOk;
}

TEST(BundleReaderTest, JoinsAdjacentSlices) {
  const Tensor whole = BundleReader(SaveSlices("adjacent", "4 0,2", "4 2,2")).Read("v");
  ASSERT_EQ(whole.size(), 4);
  for (int i = 0; i < 4; ++i) EXPECT_EQ(whole.IntAt(i), i + 1);
}

TEST(BundleReaderTest, RefusesSlicesThatOverlapAndLeaveAGap) {
  EXPECT_EQ(OutcomeOfReading(SaveSlices("overlapping", "4 0,2", "4 1,2")), Code::kDataLoss);
}

TEST(BundleReaderTest, RefusesSlicesOfAnotherDType) {
  const std::string prefix = SaveSlices("mistyped", "4 0,2", "4 2,2");
  for (const DType dtype : {DType::kString, DType::kUInt8, DType::kInt64}) {
    BundleIndex index = BundleIndex::Read(prefix);
    index.entries.at("v").dtype_number = static_cast<int>(dtype);
    index.Write(prefix);
    EXPECT_EQ(OutcomeOfReading(prefix), Code::kDataLoss);
  }
}

}  // namespace
}  // namespace rillflow
