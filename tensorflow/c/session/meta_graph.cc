#include "tensorflow/c/session/meta_graph.h"

#include <algorithm>
#include <set>

#include "google/protobuf/any.upb.h"
#include "tensorflow/core/formats/graphs/node_order.h"

namespace rillflow::c {
namespace {

// Null if there is none.
const tensorflow_CollectionDef* Collection(const MetaGraph* meta_graph, std::string_view key) {
  tensorflow_CollectionDef* found = nullptr;
  tensorflow_MetaGraphDef_collection_def_get(meta_graph, ToField(key), &found);
  return found;
}

void AddTensors(const tensorflow_TensorInfo* info, Names& names) {
  if (const auto* sparse = tensorflow_TensorInfo_coo_sparse(info)) {
    names.push_back(FromField(tensorflow_TensorInfo_CooSparse_indices_tensor_name(sparse)));
    names.push_back(FromField(tensorflow_TensorInfo_CooSparse_values_tensor_name(sparse)));
    names.push_back(FromField(tensorflow_TensorInfo_CooSparse_dense_shape_tensor_name(sparse)));
  }
  for (const tensorflow_TensorInfo* part :
       Items(tensorflow_TensorInfo_composite_tensor(info),
             tensorflow_TensorInfo_CompositeTensor_components)) {
    AddTensors(part, names);
  }
  if (tensorflow_TensorInfo_has_name(info))
    names.push_back(FromField(tensorflow_TensorInfo_name(info)));
}

// `next` walks the signature's inputs or its outputs.
void AddTensors(const tensorflow_SignatureDef* signature,
                decltype(tensorflow_SignatureDef_inputs_next) next, Names& names) {
  upb_StringView key;
  const tensorflow_TensorInfo* info;
  for (size_t at = kUpb_Map_Begin; next(signature, &key, &info, &at);) AddTensors(info, names);
}

}  // namespace

Names SignatureTensors(const MetaGraph* meta_graph) {
  Names names;
  upb_StringView key;
  const tensorflow_SignatureDef* signature;
  for (size_t at = kUpb_Map_Begin;
       tensorflow_MetaGraphDef_signature_def_next(meta_graph, &key, &signature, &at);) {
    AddTensors(signature, tensorflow_SignatureDef_inputs_next, names);
    AddTensors(signature, tensorflow_SignatureDef_outputs_next, names);
  }
  return names;
}

Names Initializers(const MetaGraph* meta_graph) {
  Names names;
  tensorflow_SignatureDef* signature;
  if (tensorflow_MetaGraphDef_signature_def_get(meta_graph, ToField("__saved_model_init_op"),
                                                &signature)) {
    AddTensors(signature, tensorflow_SignatureDef_outputs_next, names);
  }
  for (const char* key : {"saved_model_main_op", "legacy_init_op"}) {
    const tensorflow_CollectionDef* collection = Collection(meta_graph, key);
    if (!collection || !names.empty()) continue;
    for (upb_StringView name : Items(tensorflow_CollectionDef_node_list(collection),
                                     tensorflow_CollectionDef_NodeList_value)) {
      names.push_back(FromField(name));
    }
  }
  return names;
}

std::map<std::string, std::string> Assets(const MetaGraph* meta_graph) {
  std::map<std::string, std::string> assets;
  auto add = [&](const tensorflow_AssetFileDef* asset) {
    const tensorflow_TensorInfo* info = tensorflow_AssetFileDef_tensor_info(asset);
    assets.emplace(info ? FromField(tensorflow_TensorInfo_name(info)) : "",
                   FromField(tensorflow_AssetFileDef_filename(asset)));
  };
  std::ranges::for_each(Items(meta_graph, tensorflow_MetaGraphDef_asset_file_def), add);
  const tensorflow_CollectionDef* collection = Collection(meta_graph, "saved_model_assets");
  if (!assets.empty() || !collection) return assets;
  MessageArena arena;
  for (const google_protobuf_Any* packed : Items(tensorflow_CollectionDef_any_list(collection),
                                                 tensorflow_CollectionDef_AnyList_value)) {
    add(RF_PARSE(AssetFileDef, FromField(google_protobuf_Any_value(packed)), arena));
  }
  return assets;
}

bool HasVariables(const MetaGraph* meta_graph) {
  return std::ranges::any_of(
      Items(tensorflow_MetaGraphDef_graph_def(meta_graph), tensorflow_GraphDef_node),
      [](std::string_view op) {
        return op == "VarHandleOp" || op == "VariableV2" || op == "Variable";
      },
      OpOf);
}

void Prune(GraphProto* graph, Names needed, MessageArena& arena) {
  size_t count = 0;
  NodeProto** first = tensorflow_GraphDef_mutable_node(graph, &count);
  const std::span nodes(first, count);
  std::map<std::string_view, const NodeProto*> unreached;
  for (const NodeProto* node : nodes) unreached[NameOf(node)] = node;
  while (!needed.empty()) {
    const auto found = unreached.extract(InputName(needed.back()).node);
    needed.pop_back();
    if (!found) continue;
    for (upb_StringView input : Items(found.mapped(), tensorflow_NodeDef_input))
      needed.push_back(FromField(input));
  }
  const auto removed = std::ranges::remove_if(
      nodes, [&](const NodeProto* node) { return unreached.contains(NameOf(node)); });
  tensorflow_GraphDef_resize_node(graph, count - removed.size(), arena.get());
}

}  // namespace rillflow::c
