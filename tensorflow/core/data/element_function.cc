#include "tensorflow/core/data/element_function.h"

#include <atomic>

#include "tensorflow/core/runtime/executor.h"

namespace rillflow::data {
namespace {

struct KnownTraits : RefCounted {
  std::atomic<int64_t> traits = -1;
};

uint32_t TraitsOfAttr(const AttrValue& value) {
  if (value.kind() == AttrKind::kFunction) return TraitsOf(*value.as_function());
  uint32_t traits = 0;
  if (value.kind() == AttrKind::kList) {
    for (const AttrValue& item : value.as_list()) traits |= TraitsOfAttr(item);
  }
  return traits;
}

uint32_t TraitsOfNode(const Node& node) {
  uint32_t traits = node.op->traits & kDoesIo;
  bool holds_function = false;
  for (const auto& [name, value] : node.attrs) {
    traits |= TraitsOfAttr(value);
    holds_function |= value.kind() == AttrKind::kFunction;
    if (node.op->has(kKeepsState) && name.starts_with("seed") && value.kind() == AttrKind::kInt &&
        value.as_int() != 0) {
      traits |= kDrawsSeeded;
    }
  }
  if (!holds_function && !node.op->has(kOnlyReads)) traits |= node.op->traits & kStateful;
  return traits;
}

}  // namespace

uint32_t TraitsOf(const Function& function) {
  std::atomic<int64_t>& known = function.attachment<KnownTraits>().traits;
  if (known < 0) {
    uint32_t traits = 0;
    for (const Node* node : function.nodes()) traits |= TraitsOfNode(*node);
    known = traits;
  }
  return known;
}

ElementFunction::ElementFunction(Ref<Function> function, Element captures)
    : function_(std::move(function)), captures_(std::move(captures)) {}
ElementFunction::ElementFunction(const ElementFunction&) = default;
ElementFunction::~ElementFunction() = default;

void ElementFunction::Call(const Element& first, const Element& second, Element& results) const {
  SmallVector<const Tensor*, 16> inputs;
  for (const Element* part : {&first, &second, &captures_}) {
    for (const Tensor& tensor : *part) inputs.push_back(&tensor);
  }
  results.resize(function_->outputs().size());
  RunFunction(*function_, inputs, results);
}

Contents ElementFunction::ResultTypes() const {
  Contents types;
  for (const Output output : function_->outputs()) types.push_back({output.info().dtype});
  return types;
}

Tensor ElementFunction::Scalar(const Element& arguments, DType dtype, std::string_view what) const {
  Element results;
  Call(arguments, results);
  RF_REQUIRE(results.size() == 1 && results[0].dtype() == dtype && results[0].rank() == 0, what,
             " must return one scalar of dtype ", dtype, ", but returned ", StrJoin(results));
  return std::move(results[0]);
}

bool ElementFunction::Test(const Element& arguments) const {
  return *Scalar(arguments, DType::kBool, "the predicate").data<bool>();
}

DatasetRef ElementFunction::MakeDataset(const Element& arguments) const {
  return DatasetIn(Scalar(arguments, DType::kVariant, "a function that makes a dataset"));
}

}  // namespace rillflow::data
