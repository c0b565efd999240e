#include "tensorflow/c/graph/import.h"

#include <algorithm>

#include "tensorflow/c/basics/attributes.h"
#include "tensorflow/core/formats/graphs/graph_upgrade.h"
#include "tensorflow/core/formats/graphs/graph_writer.h"
#include "tensorflow/core/formats/graphs/node_order.h"

namespace rillflow::c {
namespace {

using Options = TF_ImportGraphDefOptions;

// Nodes of up to this version mean something else by some attributes.
constexpr int kLastOldVersion = 21;

// A graph stays as it was given unless it has ops that cannot be operations, such as Switch.
bool UpgradeIfNeeded(const TF_Graph& graph, GraphProto* proto, MessageArena& arena) {
  const auto* versions = tensorflow_GraphDef_versions(proto);
  const int needed = versions ? tensorflow_VersionDef_min_consumer(versions) : 0;
  RF_REQUIRE(needed <= kGraphVersion, "the graph needs a reader of version ", needed,
             ", but this one has version ", kGraphVersion);
  std::set<std::string_view> functions;
  for (const FunctionProto* function :
       Items(tensorflow_GraphDef_library(proto), tensorflow_FunctionDefLibrary_function)) {
    const tensorflow_OpDef* signature = tensorflow_FunctionDef_signature(function);
    if (signature) functions.insert(FromField(tensorflow_OpDef_name(signature)));
  }
  const bool is_old = !versions || tensorflow_VersionDef_producer(versions) <= kLastOldVersion;
  auto needs_upgrade = [&](std::string_view op) {
    if (is_old && op == "Placeholder") return true;
    return !FindRecord(op) && !functions.contains(op) && !graph.functions.Contains(op);
  };
  if (std::ranges::none_of(Items(proto, tensorflow_GraphDef_node), needs_upgrade, OpOf))
    return false;
  UpgradeGraph(proto, arena);
  return true;
}

// An upgrade may change the dtypes of a node's inputs, and leaves its attributes as they were.
void ForgetInputTypes(TF_Operation& operation) {
  const OpDef* record = FindRecord(operation.type);
  if (!record) return;
  const auto lists = std::ranges::count_if(record->inputs, &ArgDef::is_list);
  for (const ArgDef& input : record->inputs) {
    const int attr = !input.is_list() ? input.type_attr : lists == 1 ? input.length_attr : -1;
    if (attr >= 0) operation.attrs.erase(std::string(record->attrs[attr].name));
  }
}

class Importer {
 public:
  Importer(TF_Graph& graph, NodeProtos nodes, const Options& options, bool is_upgraded)
      : graph_(graph), options_(options), is_upgraded_(is_upgraded) {
    for (const auto& [name, replacement] : options.mappings) {
      if (name.second == Options::kControl) {
        graph.Own(replacement.oper);
      } else {
        graph.Info(replacement);
      }
    }
    ChooseNames(nodes);
    auto is_given = [&](const InputName& input) {
      return options.mappings.contains(KeyOf(input)) ||
             (options.extends && !names_.contains(input.node) && graph.Find(input.node));
    };
    for (const NodeProto* node : InOrder(nodes, {}, is_given)) Add(node);
    CollectResults();
  }

  TF_ImportGraphDefResults results;

 private:
  static Options::Name KeyOf(const InputName& input) {
    return {std::string(input.node), input.is_control ? Options::kControl : input.index};
  }

  void ChooseNames(NodeProtos nodes) {
    std::string prefix = options_.prefix;
    if (prefix.ends_with('/')) prefix.pop_back();
    if (!prefix.empty()) {
      prefix = (options_.uniquifies_prefix ? graph_.UniqueName(prefix) : prefix) + "/";
    }
    for (const NodeProto* node : nodes) names_[NameOf(node)] = StrCat(prefix, NameOf(node));
    if (!options_.uniquifies_names) return;
    std::set<std::string> taken;
    for (const auto& [old_name, name] : names_) taken.insert(name);
    for (auto& [old_name, name] : names_) {
      if (!graph_.IsTaken(name)) continue;
      const std::string wanted = name;
      for (int number = 1; graph_.IsTaken(name) || !taken.insert(name).second; ++number) {
        name = StrCat(wanted, "_", number);
      }
    }
  }

  // Null if it is not there, or was left out.
  TF_Operation* Imported(std::string_view name) const {
    const auto found = names_.find(name);
    if (found == names_.end()) return options_.extends ? graph_.Find(name) : nullptr;
    return graph_.Find(found->second);
  }

  void RenameColocations(TF_Operation& operation) const {
    constexpr std::string_view kMark = "loc:@";
    const auto found = operation.attrs.find("_class");
    if (found == operation.attrs.end()) return;
    const AttrValue list = ParseAttr(found->second);
    std::vector<std::string> groups;
    for (const AttrValue& item : list.as_list()) {
      const std::string_view group = groups.emplace_back(item.as_string());
      if (!group.starts_with(kMark)) continue;
      const std::string_view other = group.substr(kMark.size());
      if (const auto renamed = names_.find(other); renamed != names_.end()) {
        groups.back() = StrCat(kMark, renamed->second);
      } else {
        RF_REQUIRE(!options_.checks_colocations || is_upgraded_ || graph_.Find(other), "the node '",
                   operation.name, "' expects to be colocated with unknown node '", other, "'");
      }
    }
    found->second = SerializeAttr(AttrValue::ListOf(groups));
  }

  void Connect(const NodeProto* node, TF_Operation& operation) {
    auto wait_for = [&](TF_Operation* other) {
      auto& inputs = operation.control_inputs;
      if (!std::ranges::count(inputs, other)) inputs.push_back(other);
    };
    bool follows_imported = false;
    for (upb_StringView field : Items(node, tensorflow_NodeDef_input)) {
      const InputName input(FromField(field));
      const auto mapped = options_.mappings.find(KeyOf(input));
      const bool is_mapped = mapped != options_.mappings.end();
      if (is_mapped) used_.insert(mapped->first);
      follows_imported |= !is_mapped;
      const TF_Output source =
          is_mapped ? mapped->second : TF_Output{Imported(input.node), input.index};
      if (input.is_control) {
        wait_for(source.oper);
        continue;
      }
      RF_REQUIRE(source.index < source.oper->outputs.size(), "the node '", NameOf(node), "' uses '",
                 FromField(field), "', but there is no such output");
      operation.inputs.push_back(source);
    }
    if (!follows_imported) std::ranges::for_each(options_.control_inputs, wait_for);
  }

  bool Skip(const NodeProto* node) {
    std::string_view missing;
    if (!FindRecord(OpOf(node)) && !graph_.functions.Contains(OpOf(node))) missing = OpOf(node);
    for (upb_StringView field : Items(node, tensorflow_NodeDef_input)) {
      const auto found = results.skipped.find(InputName(FromField(field)).node);
      if (found != results.skipped.end()) missing = found->second;
    }
    return !missing.empty() && results.skipped.emplace(NameOf(node), missing).second;
  }

  void Add(const NodeProto* node) {
    if (options_.skips_missing_ops && Skip(node)) return;
    TF_Operation operation = OperationLike(graph_, node);
    operation.name = names_[NameOf(node)];
    RF_REQUIRE(!graph_.Find(operation.name), "Node name '", operation.name,
               "' already exists in the Graph");
    operation.device = FromField(tensorflow_NodeDef_device(node));
    if (operation.device.empty()) operation.device = options_.default_device;
    operation.confined_to = options_.confined_to;
    operation.attrs.erase(std::string(kShapesAttr));
    RenameColocations(operation);
    Connect(node, operation);
    if (is_upgraded_) ForgetInputTypes(operation);
    Complete(operation);
    const std::vector<Shape> shapes = ShapesFromProto(FindAttr(node, kShapesAttr));
    for (int i = 0; i < std::min(shapes.size(), operation.outputs.size()); ++i) {
      Shape& shape = operation.outputs[i].shape;
      if (Compatible(shape, shapes[i])) shape = MergeShapes(shape, shapes[i]);
    }
    graph_.Add(std::move(operation));
  }

  bool Has(const Options::Name& name) const {
    const TF_Operation* operation = Imported(name.first);
    return operation && name.second < std::ssize(operation->outputs);
  }

  void CollectResults() {
    for (const Options::Name& name : options_.return_outputs) {
      const auto mapped = options_.mappings.find(name);
      const bool is_mapped = mapped != options_.mappings.end();
      RF_REQUIRE(is_mapped || (name.second >= 0 && Has(name)), "Requested return tensor '",
                 name.first, ":", name.second, "' not found in graph def");
      results.outputs.push_back(is_mapped ? mapped->second
                                          : TF_Output{Imported(name.first), name.second});
    }
    for (const std::string& name : options_.return_operations) {
      RF_REQUIRE(Imported(name), "Requested return node '", name, "' not found in graph def");
      results.operations.push_back(Imported(name));
    }
    for (const auto& [name, replacement] : options_.mappings) {
      if (used_.contains(name) || Has(name)) continue;
      results.unused_names.push_back(name.first);
      results.unused_indices.push_back(name.second);
    }
  }

  TF_Graph& graph_;
  const Options& options_;
  const bool is_upgraded_;
  // From the names in the GraphDef to those in the graph.
  std::map<std::string_view, std::string> names_;
  std::set<Options::Name> used_;
};

}  // namespace

TF_Operation OperationLike(TF_Graph& graph, const NodeProto* node) {
  TF_Operation operation{.graph = &graph, .type = std::string(OpOf(node))};
  ForEachAttr(node, [&](std::string_view name, const AttrProto* value) {
    operation.attrs.emplace(name, RF_SERIALIZE(AttrValue, value));
  });
  return operation;
}

void AddFunctions(TF_Graph& graph, const GraphProto* proto,
                  const std::optional<std::string>& confined_to) {
  std::vector<TF_Function> functions;
  for (const FunctionProto* function :
       Items(tensorflow_GraphDef_library(proto), tensorflow_FunctionDefLibrary_function)) {
    functions.push_back(TF_Function::Parse(RF_SERIALIZE(FunctionDef, function)));
    functions.back().confined_to = confined_to;
  }
  graph.functions.Add(functions);
}

TF_ImportGraphDefResults Import(TF_Graph& graph, GraphProto* proto, MessageArena& arena,
                                const Options& options) {
  options.status.ThrowIfFailed();
  Transaction transaction(graph);
  const bool is_upgraded = UpgradeIfNeeded(graph, proto, arena);
  AddFunctions(graph, proto, options.confined_to);
  Importer importer(graph, Items(proto, tensorflow_GraphDef_node), options, is_upgraded);
  const auto* library = tensorflow_GraphDef_library(proto);
  for (const auto* entry : Items(library, tensorflow_FunctionDefLibrary_gradient)) {
    graph.gradients.emplace(FromField(tensorflow_GradientDef_function_name(entry)),
                            FromField(tensorflow_GradientDef_gradient_func(entry)));
  }
  for (const auto* entry : Items(library, tensorflow_FunctionDefLibrary_registered_gradients)) {
    graph.registered_gradients.emplace(
        FromField(tensorflow_RegisteredGradient_registered_op_type(entry)),
        FromField(tensorflow_RegisteredGradient_gradient_func(entry)));
  }
  transaction.Keep();
  return std::move(importer.results);
}

}  // namespace rillflow::c
