// Short names for the messages of a graph, and conversions of their parts.
#pragma once

#include <span>

#include "tensorflow/core/formats/message_arena.h"
#include "tensorflow/core/framework/attr_value.upb.h"
#include "tensorflow/core/framework/function.upb.h"
#include "tensorflow/core/framework/graph.upb.h"
#include "tensorflow/core/framework/node_def.upb.h"
#include "tensorflow/core/framework/op_def.upb.h"
#include "tensorflow/core/framework/resource_handle.upb.h"
#include "tensorflow/core/framework/versions.upb.h"
#include "tensorflow/core/graph/function.h"

namespace rillflow {

using AttrProto = tensorflow_AttrValue;
using ArgProto = tensorflow_OpDef_ArgDef;
using NodeProto = tensorflow_NodeDef;
using FunctionProto = tensorflow_FunctionDef;
using GraphProto = tensorflow_GraphDef;

// Names the entry of the library that gives a node's gradient.
inline constexpr std::string_view kGradientTypeAttr = "_gradient_op_type";
// What was known of a node's or an argument's shapes.
inline constexpr std::string_view kShapesAttr = "_output_shapes";

// A repeated field.
template <typename Message, typename Item>
std::span<const Item> Items(const Message* message, const Item* (*field)(const Message*, size_t*)) {
  size_t count = 0;
  const Item* items = message ? field(message, &count) : nullptr;
  return {items, count};
}

// A copy that lives as long as the arena.
upb_StringView CopyToField(std::string_view text, MessageArena& arena);

inline std::string_view NameOf(const NodeProto* node) {
  return FromField(tensorflow_NodeDef_name(node));
}
inline std::string_view OpOf(const NodeProto* node) {
  return FromField(tensorflow_NodeDef_op(node));
}
// Null if there is none.
const AttrProto* FindAttr(const NodeProto* node, std::string_view name);
void ForEachAttr(const NodeProto* node,
                 FunctionRef<void(std::string_view, const AttrProto*)> visit);

// A reference type of TensorFlow 1 counts as the dtype that it refers to.
DType DTypeFromProto(int32_t number);

using FunctionFinder = FunctionRef<Ref<Function>(std::string_view name)>;
AttrValue AttrFromProto(const AttrProto* proto, FunctionFinder find);
// The names of the functions that it holds.
std::vector<std::string_view> FunctionNames(const AttrProto* proto);
// Empty if `proto` is null or no list of shapes.
std::vector<Shape> ShapesFromProto(const AttrProto* proto);

// The message refers to the data of a tensor, and copies all else.
using FunctionNamer = FunctionRef<std::string(const Ref<Function>&)>;
AttrProto* AttrToProto(const AttrValue& value, MessageArena& arena, FunctionNamer name);
AttrProto* AttrToProto(const AttrValue& value, MessageArena& arena);

// How many of a node's outputs belong to each of its op's output arguments.
Dims OutputCounts(const Node& node);

// The same bytes for equal messages. Throws beyond 2 GiB.
std::string SerializeMessage(const void* message, const upb_MiniTable& table);

}  // namespace rillflow
