// Descriptions of message types, for upb's reflection.
#pragma once

#include <memory>
#include <string_view>

#include "upb/reflection/def.h"

namespace rillflow {

using DescriptorPool = std::unique_ptr<upb_DefPool, void (*)(upb_DefPool*)>;

// `source` is "local://" for the core's own schemas, or "bytes://" and a FileDescriptorSet in which
// each file follows those that it imports.
DescriptorPool LoadDescriptors(std::string_view source);

}  // namespace rillflow
