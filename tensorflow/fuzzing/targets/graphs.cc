// An input is a GraphDef.
#include "tensorflow/fuzzing/targets/graphs.h"

#include <new>

#include "tensorflow/core/formats/graphs/graph_writer.h"

namespace rillflow::fuzzing {
namespace {

// The ops' own shape functions are not instrumented. This makes the engine keep two graphs for each
// op that got through: with a known shape, and without.
[[gnu::used, gnu::section("__libfuzzer_extra_counters")]] alignas(64) uint8_t imported_ops[1 << 13];

void ReadFunctions(std::string_view serialized, GraphReader& reader) {
  MessageArena arena;
  const auto* graph = tensorflow_GraphDef_parse(serialized.data(), serialized.size(), arena.get());
  for (const auto* gradient : Items(tensorflow_GraphDef_library(graph),
                                    tensorflow_FunctionDefLibrary_registered_gradients)) {
    const std::string name(FromField(tensorflow_RegisteredGradient_gradient_func(gradient)));
    reader.BindGradient(name, {1}, {{.function = name, .tensor = "x:0"}});
  }
  for (const FunctionProto* function :
       Items(tensorflow_GraphDef_library(graph), tensorflow_FunctionDefLibrary_function)) {
    const auto name = FromField(tensorflow_OpDef_name(tensorflow_FunctionDef_signature(function)));
    Accepts([&] { reader.ReadFunction(name); });
  }
}

// A model may ask for any amount of memory.
bool Run(std::string_view input) {
  try {
    return Accepts([&] { Reimport(input); });
  } catch (const Error& error) {
    if (error.code() != Code::kResourceExhausted) throw;
  } catch (const std::bad_alloc&) {
  }
  return false;
}

const bool kRegistered = Register("graph", {GraphSeeds, Run, MutateGraph});

}  // namespace

std::string Reimport(std::string_view serialized) {
  GraphReader reader(std::string(serialized), {.confined_to = "ram://model"});
  const auto tracer = MakeRef<Tracer>(MakeRef<Graph>("imported"));
  const TraceScope scope(tracer);
  for (const auto& [name, node] : reader.ReadNodes("")) {
    imported_ops[std::hash<std::string_view>()(node->op->name) % sizeof imported_ops] =
        1 + (node->inputs.size() && !node->inputs[0].info().shape.is_fully_defined());
  }
  ReadFunctions(serialized, reader);
  GraphWriter writer({.adds_shapes = true});
  writer.AddNodes(tracer->graph(), 0, tracer->graph()->size(), false);
  return writer.Serialize();
}

std::span<NodeProto*> NodeList::nodes() const {
  size_t count;
  NodeProto** first = function ? tensorflow_FunctionDef_mutable_node_def(function, &count)
                               : tensorflow_GraphDef_mutable_node(graph, &count);
  return {first, count};
}

NodeProto* NodeList::Add(std::string_view name, std::string_view op) const {
  NodeProto* node = function ? tensorflow_FunctionDef_add_node_def(function, arena.get())
                             : tensorflow_GraphDef_add_node(graph, arena.get());
  tensorflow_NodeDef_set_name(node, CopyToField(name, arena));
  tensorflow_NodeDef_set_op(node, CopyToField(op, arena));
  return node;
}

void NodeList::AddInput(NodeProto* node, std::string_view input) const {
  tensorflow_NodeDef_add_input(node, CopyToField(input, arena), arena.get());
}

void NodeList::SetAttr(NodeProto* node, std::string_view name, const AttrProto* value) const {
  const std::string bytes = SerializeMessage(value, tensorflow__AttrValue_msg_init);
  AttrProto* copy = tensorflow_AttrValue_parse(bytes.data(), bytes.size(), arena.get());
  if (copy) tensorflow_NodeDef_attr_set(node, ToField(name), copy, arena.get());
}

void NodeList::SetAttr(NodeProto* node, std::string_view name, const AttrValue& value) const {
  SetAttr(node, name, AttrToProto(value, arena));
}

}  // namespace rillflow::fuzzing
