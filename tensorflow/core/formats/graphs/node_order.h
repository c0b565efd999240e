// The references between saved nodes, and an order that respects them.
#pragma once

#include <unordered_map>

#include "tensorflow/core/formats/graphs/messages.h"

namespace rillflow {

using NodeProtos = std::span<const NodeProto* const>;

// "^node", "node", "node:1" or "node:output:1".
struct InputName {
  explicit InputName(std::string_view text);

  bool is_control;
  std::string_view node;
  std::string_view output;
  int index = 0;
};

// The nodes that `targets` need, or with none all of them, each after its inputs and otherwise as
// listed. The walk does not follow an input that `is_given`. Throws at a cycle, a name that is used
// twice, or an input that is nowhere.
std::vector<const NodeProto*> InOrder(NodeProtos nodes, std::span<const std::string> targets,
                                      FunctionRef<bool(const InputName&)> is_given);

}  // namespace rillflow
