#include "tensorflow/core/formats/graphs/graph_reader.h"

#include <algorithm>
#include <mutex>

#include "tensorflow/core/formats/graphs/confinement.h"
#include "tensorflow/core/formats/graphs/graph_upgrade.h"
#include "tensorflow/core/formats/graphs/graph_writer.h"
#include "tensorflow/core/formats/graphs/library_index.h"
#include "tensorflow/core/formats/graphs/node_reader.h"
#include "tensorflow/core/formats/graphs/saved_gradients.h"
#include "tensorflow/core/formats/tensor_proto.h"
#include "tensorflow/core/runtime/turn_lock.h"

namespace rillflow {
namespace {

// Gradients may have custom gradients, and a file can make that go on for ever.
constexpr int kHighestCustomGradient = 8;

GraphProto* ParseGraph(std::string_view bytes, MessageArena& arena) {
  GraphProto* graph = bytes.size() > INT32_MAX ? nullptr
                                               : tensorflow_GraphDef_parse_ex(
                                                     bytes.data(), bytes.size(), nullptr,
                                                     kUpb_DecodeOption_AliasString, arena.get());
  RF_REQUIRE(graph, "the ", bytes.size(), " bytes given are not a serialized GraphDef");
  if (const auto* versions = tensorflow_GraphDef_versions(graph)) {
    RF_REQUIRE(tensorflow_VersionDef_min_consumer(versions) <= kGraphVersion,
               "the graph needs a reader of version ", tensorflow_VersionDef_min_consumer(versions),
               ", but this one has version ", kGraphVersion);
  }
  UpgradeGraph(graph, arena);
  return graph;
}

Shape ArgumentShape(const FunctionProto* function, int index, const std::vector<Shape>& listed) {
  if (index < listed.size()) return listed[index];
  tensorflow_FunctionDef_ArgAttrs* attrs;
  AttrProto* value;
  if (tensorflow_FunctionDef_arg_attr_get(function, index, &attrs) &&
      tensorflow_FunctionDef_ArgAttrs_attr_get(attrs, ToField(kShapesAttr), &value)) {
    if (const std::vector<Shape> own = ShapesFromProto(value); own.size() == 1) return own[0];
  }
  return Shape::UnknownRank();
}

// `example` is what a call passes, if that is known.
ValueInfo ArgumentInfo(const ArgProto* argument, Shape shape, const Value& example) {
  if (tensorflow_OpDef_ArgDef_type(argument) == 0) {
    // The functions that stand for TensorFlow 1's control flow leave it to their one call.
    if (example && FromField(tensorflow_OpDef_ArgDef_type_attr(argument)).empty()) {
      ValueInfo like(TensorType{example.dtype(), example.info().shape});
      like.contents = example.info().contents;
      return like;
    }
    Throw(Code::kUnimplemented, "a function's argument must have a fixed dtype, but '",
          FromField(tensorflow_OpDef_ArgDef_name(argument)), "' has none");
  }
  ValueInfo info(TensorType{DTypeFromProto(tensorflow_OpDef_ArgDef_type(argument)), shape});
  if (!kObjects.contains(info.dtype)) return info;
  for (const auto* held : Items(argument, tensorflow_OpDef_ArgDef_handle_data)) {
    const int32_t dtype = tensorflow_ResourceHandleProto_DtypeAndShape_dtype(held);
    if (dtype == 0) continue;
    info.contents.push_back(
        {DTypeFromProto(dtype),
         ShapeFromProto(tensorflow_ResourceHandleProto_DtypeAndShape_shape(held))});
  }
  const bool has_example = example && example.dtype() == info.dtype;
  if (info.dtype == DType::kResource) {
    info.shape = {};  // Some writers gave the variable's shape here.
    if (has_example && info.contents.empty()) info.contents = example.info().contents;
  } else if (has_example && info.contents.empty()) {
    // A loop may put elements of other shapes into a list.
    for (const TensorType& held : example.info().contents) info.contents.push_back({held.dtype});
  }
  return info;
}

}  // namespace

class GraphReader::Library : public NodeSource {
 public:
  Library(std::string serialized, const ReadingOptions& options)
      : bytes_(std::move(serialized)), graph_(ParseGraph(bytes_, arena_)), index_(graph_) {
    if (options.confined_to) permission = ConfineTo(*options.confined_to);
    resource_suffix = options.resource_suffix;
  }

  bool HasFunction(std::string_view name) const override { return index_.Find(name); }

  std::vector<std::string_view> OutputNames(std::string_view function) const override {
    const auto* signature = tensorflow_FunctionDef_signature(index_.Find(function));
    std::vector<std::string_view> names;
    for (const ArgProto* output : Items(signature, tensorflow_OpDef_output_arg)) {
      names.push_back(FromField(tensorflow_OpDef_ArgDef_name(output)));
    }
    return names;
  }

  Ref<Function> ReadFunction(std::string_view name, ValueSpan last_inputs) {
    const FunctionProto* proto = index_.Find(name);
    if (!proto) Throw(Code::kNotFound, "the graph has no function named '", name, "'");
    index_.RequireUsable(Items(proto, tensorflow_FunctionDef_node_def),
                         StrCat("the function '", name, "'"));
    return FindFunction(name, last_inputs);
  }

  Ref<Function> FindFunction(std::string_view name, ValueSpan last_inputs) override {
    const auto found = functions_.find(name);
    if (found != functions_.end()) return found->second;
    const Ref<Function> function = Trace(name, index_.Find(name), last_inputs);
    return functions_.emplace(name, function).first->second;
  }

  Ref<Object> FindGradient(std::string_view type) override {
    const std::string_view name = index_.GradientFunction(type);
    if (name.empty()) return nullptr;
    const auto gradient = MakeRef<SavedGradient>();
    gradient->obstacle = StrCat("nothing tells what '", name, "' captures");
    unfinished_.push_back({gradient, name, ThreadState::Get().tracer->graph()});
    return gradient;
  }

  std::map<std::string, Node*> ReadNodes(const std::string& prefix,
                                         const std::map<std::string, Value>& replacements,
                                         const std::vector<std::string>& targets) {
    RF_REQUIRE(ThreadState::Get().tracer, "nodes can only be added to a graph");
    NodeReader reader(*this, prefix, replacements);
    const NodeProtos all = Items(graph_, tensorflow_GraphDef_node);
    // A cycle most likely comes with ops that are missing, which is the better message.
    if (targets.empty()) index_.RequireUsable(all, "the graph");
    const auto order = InOrder(all, targets, [&](const InputName& name) {
      return !name.is_control && reader.IsGiven(name);
    });
    if (!targets.empty()) index_.RequireUsable(order, "the graph");
    std::map<std::string, Node*> nodes;
    for (const NodeProto* node : order) nodes.emplace(NameOf(node), &reader.Add(node));
    return nodes;
  }

  // Gradients capture tensors of the functions around their nodes, so they are read after those.
  // A failure matters only to whoever differentiates.
  void FinishGradients() {
    for (int order = 0; !unfinished_.empty(); ++order) {
      for (const Unfinished& each : std::exchange(unfinished_, {})) {
        try {
          RF_REQUIRE(order < kHighestCustomGradient, "custom gradients are nested too deeply");
          Finish(each);
        } catch (const Error& error) {
          each.gradient->obstacle = error.message();
        }
      }
    }
  }

  struct Binding {
    std::vector<int> parts;
    std::vector<GradientCapture> captures;
  };
  std::map<std::string, Binding, std::less<>> bindings;
  // Tracing runs Python, to find the user's line.
  TurnLock turns{"the saved graph"};

 private:
  struct Unfinished {
    Ref<SavedGradient> gradient;
    std::string_view function;
    Ref<Graph> graph;
  };

  Ref<Function> Trace(std::string_view name, const FunctionProto* proto, ValueSpan last_inputs) {
    const auto tracer = MakeRef<Tracer>(MakeRef<Graph>(std::string(name)));
    const TraceScope scope(tracer);
    const ScopedAssignment<Device*> anywhere(ThreadState::Get().device, nullptr);
    const tensorflow_OpDef* signature = tensorflow_FunctionDef_signature(proto);
    AttrProto* listed = nullptr;
    tensorflow_FunctionDef_attr_get(proto, ToField("_input_shapes"), &listed);
    const std::vector<Shape> shapes = ShapesFromProto(listed);
    const auto arguments = Items(signature, tensorflow_OpDef_input_arg);
    std::map<std::string, Value> given;
    for (int i = 0; i < arguments.size(); ++i) {
      const int64_t place = std::ssize(last_inputs) - std::ssize(arguments) + i;
      const ValueInfo info = ArgumentInfo(arguments[i], ArgumentShape(proto, i, shapes),
                                          place < 0 ? Value() : last_inputs[place]);
      const std::string_view own = FromField(tensorflow_OpDef_ArgDef_name(arguments[i]));
      given[StrCat(own, ":0")] = tracer->AddInput(info, StrCat(own, "/"));
    }
    NodeReader reader(*this, "", std::move(given));
    for (const NodeProto* node : InOrder(Items(proto, tensorflow_FunctionDef_node_def), {},
                                         [&](const InputName& in) { return reader.IsGiven(in); })) {
      reader.Add(node);
    }
    Values results;
    for (const ArgProto* output : Items(signature, tensorflow_OpDef_output_arg)) {
      const upb_StringView own = tensorflow_OpDef_ArgDef_name(output);
      upb_StringView tensor;
      RF_REQUIRE(tensorflow_FunctionDef_ret_get(proto, own, &tensor), "the function '", name,
                 "' does not return its output '", FromField(own), "'");
      results.push_back(reader.Find(FromField(tensor)));
    }
    return tracer->Finish(std::string(name), results);
  }

  // A copy of a function keeps the gradients of the original, and the names of its tensors.
  Value FindCapture(const GradientCapture& capture, Ref<Graph> graph) const {
    if (capture.value) return capture.value;
    const auto found = functions_.find(capture.function);
    if (found != functions_.end()) graph = found->second->graph();
    const InputName name(capture.tensor);
    Node* node = graph->Find(name.node);
    RF_REQUIRE(node && name.index < node->outputs.size(), "the function '", capture.function,
               "' has no tensor '", capture.tensor, "'");
    return Value(graph, {node, name.index});
  }

  void Finish(const Unfinished& each) {
    const auto found = bindings.find(each.function);
    if (found == bindings.end()) return;
    SavedGradient& gradient = *each.gradient;
    gradient.parts = found->second.parts;
    for (const GradientCapture& capture : found->second.captures) {
      gradient.captures.push_back(FindCapture(capture, each.graph));
    }
    // Not shared, since a function that held its own gradient would never be freed.
    const FunctionProto* proto = index_.Find(each.function);
    RF_REQUIRE(proto, "the graph has no function named '", each.function, "'");
    index_.RequireUsable(Items(proto, tensorflow_FunctionDef_node_def), "it");
    gradient.function = Trace(each.function, proto, gradient.captures);
  }

  const std::string bytes_;
  MessageArena arena_;
  const GraphProto* graph_;
  LibraryIndex index_;
  std::map<std::string, Ref<Function>, std::less<>> functions_;
  std::vector<Unfinished> unfinished_;
};

GraphReader::GraphReader(std::string serialized, ReadingOptions options)
    : library_(std::make_unique<Library>(std::move(serialized), options)) {}

GraphReader::~GraphReader() = default;

Ref<Function> GraphReader::ReadFunction(std::string_view name, ValueSpan last_inputs) {
  std::lock_guard turn(library_->turns);
  const Ref<Function> function = library_->ReadFunction(name, last_inputs);
  library_->FinishGradients();
  return function;
}

std::map<std::string, Node*> GraphReader::ReadNodes(
    const std::string& prefix, const std::map<std::string, Value>& replacements,
    const std::vector<std::string>& targets) {
  std::lock_guard turn(library_->turns);
  auto nodes = library_->ReadNodes(prefix, replacements, targets);
  library_->FinishGradients();
  return nodes;
}

void GraphReader::BindGradient(const std::string& function, std::vector<int> parts,
                               std::vector<GradientCapture> captures) {
  RF_REQUIRE(std::ranges::all_of(parts, [](int count) { return count >= 0 && count <= 3; }),
             "a gradient has at most three parts");
  std::lock_guard turn(library_->turns);
  library_->bindings[function] = {std::move(parts), std::move(captures)};
}

}  // namespace rillflow
