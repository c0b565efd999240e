#include "tensorflow/core/platform/ref_counted.h"

namespace rillflow {

RefCounted::~RefCounted() = default;

void RefCounted::Destroy() { delete this; }

}  // namespace rillflow
