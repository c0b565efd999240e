#include "tensorflow/core/ops/checks/checks.h"

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/machine.h"

namespace rillflow {
namespace {

int64_t BoundedInput(const ShapeContext& context, int i, int64_t least, std::string_view rule) {
  const std::string_view name = context.op().inputs[i].name;
  WithRank(context.shape(i), 0, name);
  const std::optional<int64_t> count = context.IntInput(i, name);
  RF_REQUIRE(count.value_or(least) >= least, name, " must ", rule, ", but is ", *count);
  return count.value_or(kUnknownDim);
}

}  // namespace

void RequireScalars(const ShapeContext& context, int first) {
  for (int i = first; i < context.num_inputs(); ++i) {
    WithRank(context.shape(i), 0, context.op().inputs[i].name);
  }
}

int64_t CountInput(const ShapeContext& context, int i) {
  return BoundedInput(context, i, 0, "not be negative");
}

int64_t PositiveInput(const ShapeContext& context, int i) {
  return BoundedInput(context, i, 1, "be positive");
}

Shape ShapeOfLabelled(const Shape& data, const Shape& labels, std::string_view what) {
  if (!labels.has_rank()) return Shape::UnknownRank();
  RF_REQUIRE(Compatible(data.Slice(0, labels.rank()), labels), "the shape of data must begin with ",
             labels, ", that of ", what, ", but is ", data);
  return data.Slice(labels.rank());
}

void RequireRoom(int64_t count, int64_t bytes_each) {
  // Asking the allocator takes its lock.
  constexpr double kSurelyFits = 1 << 24;
  const double bytes = static_cast<double>(count) * bytes_each;
  if (bytes <= kSurelyFits) return;
  static const int64_t usable = UsableMemory();
  if (bytes > usable - GetMemoryStats().in_use) {
    Throw(Code::kResourceExhausted, "out of memory: there is no room for ", count, " items of ",
          bytes_each, " bytes");
  }
}

}  // namespace rillflow
