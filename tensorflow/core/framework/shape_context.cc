#include <algorithm>

#include "tensorflow/core/framework/op.h"

namespace rillflow {
namespace {

// Enough for shapes, axes, permutations and paddings, which is what shape functions read.
constexpr int64_t kLargestFolded = 128;

bool IsSmall(const Shape& shape) {
  return shape.is_fully_defined() && shape.num_elements() <= kLargestFolded;
}

}  // namespace

const AttrValue& OpContext::attr(std::string_view name) const {
  if (const AttrValue* given = attrs_.Find(name)) return *given;
  const int index = op_.FindAttr(name);
  if (index < 0 || op_.attrs[index].default_value.kind() == AttrKind::kNone) {
    Throw(Code::kInternal, "the attribute ", name, " has no value");
  }
  return op_.attrs[index].default_value;
}

ShapeContext::ShapeContext(const OpDef& op, const Attrs& attrs,
                           std::span<const ValueInfo* const> inputs)
    : OpContext(op, attrs), is_tracing_(true), num_inputs_(inputs.size()), infos_(inputs.data()) {
  InferDTypes();
  traced_.resize(outputs_.size());
}

ShapeContext::ShapeContext(const OpDef& op, const Attrs& attrs,
                           std::span<const Tensor* const> inputs)
    : OpContext(op, attrs),
      tensors_(inputs.data()),
      is_tracing_(false),
      num_inputs_(inputs.size()) {
  InferDTypes();
}

ShapeContext::~ShapeContext() = default;

Contents ShapeContext::contents(int i) const {
  return is_tracing_ ? infos_[i]->contents : ValueInfo::Like(*tensors_[i]).contents;
}

std::optional<int64_t> ShapeContext::IntInput(int i, std::string_view what) const {
  RF_REQUIRE(Compatible(shape(i).num_elements(), 1), what, " must be a scalar, but has shape ",
             shape(i));
  const Tensor* value = constant(i);
  return value ? std::optional(value->IntAt(0)) : std::nullopt;
}

std::optional<Dims> ShapeContext::IntsInput(int i) const {
  const Tensor* value = constant(i);
  return value ? std::optional(value->ToInts()) : std::nullopt;
}

std::optional<Dims> ShapeContext::PartialIntsInput(int i) const {
  if (!is_tracing_) return tensors_[i]->ToInts();
  if (infos_[i]->value) return infos_[i]->value.ToInts();
  const int64_t count = shape(i).num_elements();
  if (count < 0 || count > 2 * kMaxRank) return std::nullopt;
  return Dims(count, kUnknownValue);
}

Shape ShapeContext::ShapeInput(int i, std::string_view what) const {
  RF_REQUIRE(shape(i).rank() == 1 || !shape(i).has_rank(), what,
             " must be a vector of sizes, but has shape ", shape(i));
  RF_REQUIRE(shape(i).dim(0) <= kMaxRank, "a tensor has at most ", kMaxRank, " axes, but ", what,
             " has ", shape(i).dim(0));
  std::optional<Dims> sizes = PartialIntsInput(i);
  if (!sizes) return Shape::UnknownRank();
  for (int64_t& size : *sizes) {
    if (size == kUnknownValue && !constant(i)) {
      size = kUnknownDim;
    } else {
      RF_REQUIRE(size >= 0, "the sizes in ", what, " must not be negative, but one is ", size);
    }
  }
  return *sizes;
}

void ShapeContext::set_output_shape(int i, Shape shape) { outputs_[i].shape = std::move(shape); }

void ShapeContext::set_output_contents(int i, Contents contents) {
  if (is_tracing_) traced_[i].contents = std::move(contents);
}

void ShapeContext::set_output_value(int i, Tensor value, bool is_partial) {
  if (!is_tracing_) return;
  traced_[i].is_partial = is_partial && std::ranges::count(value.ToInts(), kUnknownValue);
  traced_[i].value = std::move(value);
}

void ShapeContext::ForwardInput(int from, int i) {
  outputs_[i].shape = shape(from);
  if (is_tracing_) traced_[i] = *infos_[from];
}

void ShapeContext::FoldSmallOutputs() {
  if (!op().cpu || op().traits & (kStateful | kDoesIo | kMayBlock) || num_outputs() == 0) return;
  for (int i = 0; i < num_outputs(); ++i) {
    if (traced_[i].value || !IsSmall(output_shape(i)) || kObjects.contains(output_dtype(i))) return;
  }
  const bool moves_ints = op().has(kRearranges) && kIndices.contains(output_dtype(0));
  const Dims counts = moves_ints ? op().InputCounts(attrs(), num_inputs_) : Dims{num_inputs_};
  SmallVector<Tensor, 4> values;
  bool is_partial = false;
  for (int argument = 0; argument < counts.size(); ++argument) {
    const bool is_data = moves_ints && (num_inputs_ == 1 || op().inputs[argument].type_attr ==
                                                                op().outputs[0].type_attr);
    for (int end = values.size() + counts[argument]; values.size() < end;) {
      const ValueInfo& info = *infos_[values.size()];
      if (!IsSmall(info.shape)) return;
      if (info.constant()) {
        values.push_back(info.value);
        continue;
      }
      if (!is_data || !kIndices.contains(info.dtype)) return;
      is_partial = true;
      values.push_back(
          Tensor::Ints(*PartialIntsInput(values.size()), info.dtype).Reshaped(info.shape));
    }
  }
  SmallVector<const Tensor*, 4> inputs;
  for (const Tensor& value : values) inputs.push_back(&value);
  try {
    KernelContext kernel(op(), attrs(), inputs);
    kernel.Run();
    for (int i = 0; i < num_outputs(); ++i) set_output_value(i, kernel.results()[i], is_partial);
  } catch (const Error&) {
    // Bad data, such as a division by zero, is an error only if the op is ever run.
  }
}

std::vector<ValueInfo> ShapeContext::Infer() {
  // Shape functions rely on the bound, which in execution the tensors themselves enforce.
  for (int i = 0; i < num_inputs_; ++i) {
    RF_REQUIRE(shape(i).rank() <= kMaxRank, "a tensor has at most ", kMaxRank, " axes, but input ",
               i, " has ", shape(i).rank());
  }
  if (op().shape) op().shape(*this);
  FoldSmallOutputs();
  for (int i = 0; i < num_outputs(); ++i) static_cast<TensorType&>(traced_[i]) = outputs_[i];
  return std::move(traced_);
}

}  // namespace rillflow
