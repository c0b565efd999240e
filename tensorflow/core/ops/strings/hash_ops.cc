// Hash buckets and fingerprints.
#include <cstring>

#include "tensorflow/core/ops/strings/each_string.h"
#include "tensorflow/core/platform/fingerprint.h"

namespace rillflow {
namespace {

void BucketShape(ShapeContext& context) {
  const int64_t count = context.attr("num_buckets").as_int();
  RF_REQUIRE(count >= 1, "num_buckets must be at least 1, but is ", count);
  SameShapeAsInput(context);
}

template <typename Hash>
void ToBuckets(KernelContext& context, Hash hash) {
  const uint64_t count = context.attr("num_buckets").as_int();
  ConvertEach<int64_t>(context, [&](std::string_view text) { return hash(text) % count; });
}

void MurmurBucketCpu(KernelContext& context) {
  ToBuckets(context, [](std::string_view text) { return Hash64(text); });
}

void FastBucketCpu(KernelContext& context) { ToBuckets(context, Fingerprint64); }

void StrongBucketCpu(KernelContext& context) {
  const Dims words = context.attr("key").as_ints();
  RF_REQUIRE(words.size() == 2, "the key must have 2 integers, but has ", words.size());
  const Bits128 key = {static_cast<uint64_t>(words[0]), static_cast<uint64_t>(words[1])};
  ToBuckets(context, [&](std::string_view text) { return SipHash(key, text); });
}

void FingerprintShape(ShapeContext& context) {
  RequireMinRank(context.shape(0), 1, "data");
  WithRank(context.shape(1), 0, "method");
  if (const Tensor* method = context.constant(1)) {
    RF_REQUIRE(*method->data<std::string>() == "farmhash64",
               "the method must be farmhash64, but is ", Quoted(*method->data<std::string>()));
  }
  context.set_output_shape(0, {context.shape(0).dim(0), sizeof(uint64_t)});
}

// A row of several strings is the row of their fingerprints.
uint64_t RowFingerprint(const Tensor& data, int64_t first, int64_t count) {
  if (data.dtype() != DType::kString) {
    const size_t size = DTypeSize(data.dtype());
    return Fingerprint64({data.data<char>() + first * size, count * size});
  }
  const std::string* row = data.data<std::string>() + first;
  if (count == 1) return Fingerprint64(*row);
  std::vector<uint64_t> parts(count);
  for (int64_t i = 0; i < count; ++i) parts[i] = Fingerprint64(row[i]);
  return Fingerprint64({reinterpret_cast<const char*>(parts.data()), count * sizeof(uint64_t)});
}

void FingerprintCpu(KernelContext& context) {
  const Tensor& data = context.input(0);
  char* output = context.output().mutable_data<char>();
  if (data.dim(0) == 0) return;
  const int64_t width = data.size() / data.dim(0);
  ParallelFor(data.dim(0), GrainForCost(32 + width), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const uint64_t fingerprint = RowFingerprint(data, row * width, width);
      std::memcpy(output + row * sizeof fingerprint, &fingerprint, sizeof fingerprint);
    }
  });
}

RF_OP_FAMILY(StringHashes) {
  EachStringOp("StringToHashBucket(string_tensor: string; num_buckets: int) -> output: int64",
               MurmurBucketCpu)
      .Shape(BucketShape);
  EachStringOp("StringToHashBucketFast(input: string; num_buckets: int) -> output: int64",
               FastBucketCpu)
      .Shape(BucketShape);
  EachStringOp(
      "StringToHashBucketStrong(input: string; num_buckets: int, key: list(int)) -> output: int64",
      StrongBucketCpu)
      .Shape(BucketShape);
  Op("Fingerprint(data: T, method: string) -> fingerprint: uint8")
      .Types("T", kPlainData | DType::kString)
      .Shape(FingerprintShape)
      .Cpu(FingerprintCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
