// Lets the parts of a sparse element be saved.
#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/ops/sparse/boxed_tensor.h"

namespace rillflow::data {
namespace {

bool Split(const Object& object, Element& parts) {
  const auto* boxed = dynamic_cast<const BoxedTensor*>(&object);
  if (boxed) parts = {boxed->tensor};
  return boxed;
}

Ref<Object> Join(Element parts) {
  RF_REQUIRE(parts.size() == 1, "a saved sparse tensor is malformed");
  return MakeRef<BoxedTensor>(std::move(parts[0]));
}

const bool kIsRegistered = RegisterVariantCodec({"tensor", Split, Join});

}  // namespace
}  // namespace rillflow::data
