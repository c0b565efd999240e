#include "tensorflow/core/formats/graphs/graph_writer.h"

#include <algorithm>
#include <atomic>

#include "tensorflow/core/formats/graphs/argument_writer.h"
#include "tensorflow/core/formats/graphs/node_writer.h"
#include "tensorflow/core/formats/graphs/saved_gradients.h"
#include "tensorflow/core/formats/tensor_proto.h"

namespace rillflow {
namespace {

constexpr std::string_view kNamePrefix = "__inference_";
// Each order of a gradient may bring a custom gradient of its own.
constexpr int kHighestCustomGradient = 4;

std::atomic<int64_t> next_number = 1;

// The number makes a function's name unique in the process, so that graphs can be merged.
struct Label : RefCounted {
  const int64_t number = next_number++;
  std::string attrs;
};

std::string LibraryName(const Function& function) {
  std::string_view name = function.name();
  if (name.starts_with(kNamePrefix)) {  // It was read from a file.
    name.remove_prefix(kNamePrefix.size());
    name = name.substr(0, name.rfind('_'));
  }
  return StrCat(kNamePrefix, ValidName(name, ""), "_", function.attachment<Label>().number);
}

void WriteInputs(const Function& function, NodeWriter& writer, FunctionProto* proto,
                 MessageArena& arena) {
  auto* signature = tensorflow_FunctionDef_mutable_signature(proto, arena.get());
  std::vector<AttrValue> shapes;
  for (Output input : function.inputs()) {
    WriteArgument(Allocated(tensorflow_OpDef_add_input_arg(signature, arena.get())),
                  writer.AddArgument(input), input.info(), arena);
    auto* attrs = Allocated(tensorflow_FunctionDef_ArgAttrs_new(arena.get()));
    auto set = [&](std::string_view name, const AttrValue& value) {
      Allocated(tensorflow_FunctionDef_ArgAttrs_attr_set(attrs, ToField(name),
                                                         AttrToProto(value, arena), arena.get()));
    };
    set(kShapesAttr, AttrValue::List({&shapes.emplace_back(input.info().shape), 1}));
    set("_user_specified_name", input.node->name);
    Allocated(tensorflow_FunctionDef_arg_attr_set(proto, shapes.size() - 1, attrs, arena.get()));
  }
  Allocated(tensorflow_FunctionDef_attr_set(
      proto, ToField("_input_shapes"), AttrToProto(AttrValue::List(shapes), arena), arena.get()));
}

void WriteOutputs(const Function& function, NodeWriter& writer, FunctionProto* proto,
                  MessageArena& arena) {
  auto* signature = tensorflow_FunctionDef_mutable_signature(proto, arena.get());
  for (Output output : function.outputs()) {
    const std::string name = writer.NewArgumentName(output.node->name);
    WriteArgument(Allocated(tensorflow_OpDef_add_output_arg(signature, arena.get())), name,
                  output.info(), arena);
    Allocated(tensorflow_FunctionDef_ret_set(
        proto, ToField(name), CopyToField(writer.InputName(output), arena), arena.get()));
  }
  for (const std::string& effect : writer.LastEffects()) {
    const upb_StringView name = CopyToField(effect, arena);
    Allocated(tensorflow_OpDef_add_control_output(signature, name, arena.get()));
    Allocated(tensorflow_FunctionDef_control_ret_set(proto, name, name, arena.get()));
  }
}

}  // namespace

void WriteArgument(ArgProto* proto, std::string_view name, const ValueInfo& info,
                   MessageArena& arena) {
  tensorflow_OpDef_ArgDef_set_name(proto, CopyToField(name, arena));
  tensorflow_OpDef_ArgDef_set_type(proto, static_cast<int>(info.dtype));
  for (const TensorType& held : info.contents) {
    auto* data = Allocated(tensorflow_OpDef_ArgDef_add_handle_data(proto, arena.get()));
    tensorflow_ResourceHandleProto_DtypeAndShape_set_dtype(data, static_cast<int>(held.dtype));
    tensorflow_ResourceHandleProto_DtypeAndShape_set_shape(data, ShapeToProto(held.shape, arena));
  }
}

class GraphWriter::Draft {
 public:
  explicit Draft(WritingOptions options) : options_(options) {
    auto* versions = Allocated(tensorflow_GraphDef_mutable_versions(graph, arena_.get()));
    tensorflow_VersionDef_set_producer(versions, kGraphVersion);
  }

  std::string AddFunction(const Ref<Function>& function) {
    const std::string name = LibraryName(*function);
    if (!written_.emplace(function.get(), function).second) return name;
    Open open{MakeRef<Tracer>(function->graph(), innermost_ ? innermost_->scope : nullptr),
              innermost_, function->nodes()};
    const ScopedAssignment<Open*> nested(innermost_, &open);
    // Gradients, also those of callees, may read tensors that the function itself has no use for.
    for (Node* node : function->nodes()) {
      AddCallees(*node);
      if (options_.saves_gradients) AddGradient(*node, open);
    }
    const Function widened(name, function->graph(), function->inputs(), function->outputs(),
                           open.targets);
    for (Node* node : widened.nodes()) AddCallees(*node);
    Write(*function, widened, open);
    return name;
  }

  void AddNodes(const Ref<Graph>& source, int begin, int end, bool keeps_order) {
    RF_REQUIRE(begin >= 0 && end <= source->size(), "the graph has only ", source->size(),
               " nodes");
    sources_.push_back(source);
    auto name_function = [&](const Ref<Function>& callee) { return AddFunction(callee); };
    NodeWriter writer(arena_, options_, name_function, /*in_function=*/false, keeps_order);
    for (int i = begin; i < end; ++i) {
      writer.Write(source->node(i), Allocated(tensorflow_GraphDef_add_node(graph, arena_.get())));
    }
  }

 private:
  MessageArena arena_;

 public:
  GraphProto* const graph = Allocated(tensorflow_GraphDef_new(arena_.get()));
  std::vector<WrittenGradient> gradients;

 private:
  // A function whose callees are being written.
  struct Open {
    struct Use {
      int gradient, capture;
      Output value;
    };
    Ref<Tracer> scope;
    Open* outer;
    std::vector<Node*> targets;
    std::vector<Use> uses;
    std::unordered_map<const Node*, std::string> gradient_types;
  };

  tensorflow_FunctionDefLibrary* library() {
    return Allocated(tensorflow_GraphDef_mutable_library(graph, arena_.get()));
  }

  void AddCallees(const Node& node) {
    for (const auto& [name, value] : node.attrs) {
      for (const AttrValue& item :
           value.kind() == AttrKind::kList ? value.as_list() : std::span(&value, 1)) {
        if (item.kind() == AttrKind::kFunction) AddFunction(item.as_function());
      }
    }
  }

  // Only this op's gradient can be replaced in a file.
  void AddGradient(Node& node, Open& open) {
    if (node.op->name != "IdentityN" || !node.attrs.Find(kGradientAttr) ||
        gradient_order_ == kHighestCustomGradient) {
      return;
    }
    const ScopedAssignment<int> higher(gradient_order_, gradient_order_ + 1);
    const Ref<SavedGradient> traced = TraceGradient(open.scope, node);
    WrittenGradient written{AddFunction(traced->function), traced->function, traced->parts};
    for (const Value& capture : traced->captures) {
      written.captures.push_back({capture.is_symbolic() ? Value() : capture});
      if (!capture.is_symbolic()) continue;
      Open* owner = &open;
      while (owner->scope->graph() != capture.graph()) owner = owner->outer;
      owner->targets.push_back(capture.output().node);
      owner->uses.push_back(
          {int(gradients.size()), int(written.captures.size()) - 1, capture.output()});
    }
    const std::string& type = open.gradient_types[&node] = StrCat("CustomGradient-", next_number++);
    auto* entry =
        Allocated(tensorflow_FunctionDefLibrary_add_registered_gradients(library(), arena_.get()));
    tensorflow_RegisteredGradient_set_gradient_func(entry, CopyToField(written.name, arena_));
    tensorflow_RegisteredGradient_set_registered_op_type(entry, CopyToField(type, arena_));
    gradients.push_back(std::move(written));
  }

  void Write(const Function& function, const Function& widened, const Open& open) {
    FunctionProto* proto =
        Allocated(tensorflow_FunctionDefLibrary_add_function(library(), arena_.get()));
    const std::string& attrs = function.attachment<Label>().attrs;
    RF_REQUIRE(
        upb_Decode(attrs.data(), attrs.size(), UPB_UPCAST(proto), &tensorflow__FunctionDef_msg_init,
                   nullptr, 0, arena_.get()) == kUpb_DecodeStatus_Ok,
        "the attributes of '", function.name(), "' are malformed");
    auto* signature = Allocated(tensorflow_FunctionDef_mutable_signature(proto, arena_.get()));
    tensorflow_OpDef_set_name(signature, CopyToField(widened.name(), arena_));
    tensorflow_OpDef_set_is_stateful(signature, widened.is_stateful());
    auto name_function = [&](const Ref<Function>& callee) { return AddFunction(callee); };
    NodeWriter writer(arena_, options_, name_function, /*in_function=*/true, /*keeps_order=*/true);
    WriteInputs(widened, writer, proto, arena_);
    for (const Node* node : widened.nodes()) {
      NodeProto* written = Allocated(tensorflow_FunctionDef_add_node_def(proto, arena_.get()));
      writer.Write(*node, written);
      const auto type = open.gradient_types.find(node);
      if (type != open.gradient_types.end())
        writer.SetAttr(written, kGradientTypeAttr, type->second);
    }
    WriteOutputs(widened, writer, proto, arena_);
    for (const Open::Use& use : open.uses) {
      gradients[use.gradient].captures[use.capture] = {.function = widened.name(),
                                                       .tensor = writer.TensorName(use.value)};
    }
  }

  const WritingOptions options_;
  // The message refers to the constants of these.
  std::unordered_map<const Function*, Ref<Function>> written_;
  std::vector<Ref<Graph>> sources_;
  Open* innermost_ = nullptr;
  int gradient_order_ = 0;
};

GraphWriter::GraphWriter(WritingOptions options) : draft_(std::make_unique<Draft>(options)) {}

GraphWriter::~GraphWriter() = default;

std::string GraphWriter::AddFunction(const Ref<Function>& function) {
  return draft_->AddFunction(function);
}

void GraphWriter::AddNodes(const Ref<Graph>& graph, int begin, int end, bool keeps_order) {
  draft_->AddNodes(graph, begin, end, keeps_order);
}

const std::vector<WrittenGradient>& GraphWriter::gradients() const { return draft_->gradients; }

std::string GraphWriter::Serialize() const {
  return SerializeMessage(draft_->graph, tensorflow__GraphDef_msg_init);
}

void SetFunctionAttrs(const Function& function, std::string serialized) {
  function.attachment<Label>().attrs = std::move(serialized);
}

}  // namespace rillflow
