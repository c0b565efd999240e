// Loading a SavedModel's graph into a session.
#include <algorithm>
#include <cstdlib>

#include "google/protobuf/any.upb.h"
#include "tensorflow/c/basics/tensor.h"
#include "tensorflow/c/graph/import.h"
#include "tensorflow/c/session/names.h"
#include "tensorflow/c/session/session.h"
#include "tensorflow/core/formats/graphs/node_order.h"
#include "tensorflow/core/platform/staged_files.h"
#include "tensorflow/core/protobuf/meta_graph.upb.h"
#include "tensorflow/core/protobuf/saved_model.upb.h"
#include "tensorflow/core/protobuf/saver.upb.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

using MetaGraph = tensorflow_MetaGraphDef;
using Names = std::vector<std::string_view>;

bool IsModelIoAllowed(const TF_SessionOptions& options) {
  const char* text = std::getenv("RILLFLOW_ALLOW_MODEL_IO");
  const std::string_view setting = text ? text : "";
  return options.allows_model_io || setting == "1" || setting == "true";
}

std::string ReadModel(const std::string& folder) {
  if (files::IsDirectory(folder)) files::RecoverStagedFiles(folder, "saved_model");
  const std::string path = files::JoinPath(folder, "saved_model.pb");
  if (files::Exists(path)) return files::ReadFile(path);
  if (files::Exists(path + "txt")) {
    Throw(Code::kUnimplemented, "the C API does not read the text format of ", path, "txt");
  }
  Throw(Code::kNotFound,
        "Could not find SavedModel .pb or .pbtxt at supplied export directory path: ", folder);
}

MetaGraph* FindTagged(const tensorflow_SavedModel* model, std::span<const char* const> tags) {
  std::set<std::string_view> wanted;
  for (const char* tag : tags) wanted.insert(RequiredText(tag, "a tag"));
  std::vector<std::string> offered;
  for (const MetaGraph* meta_graph : Items(model, tensorflow_SavedModel_meta_graphs)) {
    std::set<std::string_view> own;
    for (upb_StringView tag : Items(tensorflow_MetaGraphDef_meta_info_def(meta_graph),
                                    tensorflow_MetaGraphDef_MetaInfoDef_tags)) {
      own.insert(FromField(tag));
    }
    if (own == wanted) return const_cast<MetaGraph*>(meta_graph);
    offered.push_back(StrCat("{ ", StrJoin(own, " "), " }"));
  }
  Throw(Code::kNotFound, "Could not find meta graph def matching supplied tags: { ",
        StrJoin(wanted, " "), " }. The model has ", StrJoin(offered));
}

// Null if there is none.
const tensorflow_CollectionDef* Collection(const MetaGraph* meta_graph, std::string_view key) {
  tensorflow_CollectionDef* found = nullptr;
  tensorflow_MetaGraphDef_collection_def_get(meta_graph, ToField(key), &found);
  return found;
}

Names OutputsOf(const tensorflow_SignatureDef* signature) {
  Names names;
  upb_StringView key;
  const tensorflow_TensorInfo* info;
  for (size_t at = kUpb_Map_Begin;
       tensorflow_SignatureDef_outputs_next(signature, &key, &info, &at);) {
    names.push_back(FromField(tensorflow_TensorInfo_name(info)));
  }
  return names;
}

Names Initializers(const MetaGraph* meta_graph) {
  tensorflow_SignatureDef* signature;
  if (tensorflow_MetaGraphDef_signature_def_get(meta_graph, ToField("__saved_model_init_op"),
                                                &signature)) {
    return OutputsOf(signature);
  }
  Names names;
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

std::vector<const tensorflow_AssetFileDef*> Assets(const MetaGraph* meta_graph,
                                                   MessageArena& arena) {
  const auto listed = Items(meta_graph, tensorflow_MetaGraphDef_asset_file_def);
  std::vector<const tensorflow_AssetFileDef*> assets(listed.begin(), listed.end());
  const tensorflow_CollectionDef* collection = Collection(meta_graph, "saved_model_assets");
  if (!assets.empty() || !collection) return assets;
  for (const google_protobuf_Any* packed : Items(tensorflow_CollectionDef_any_list(collection),
                                                 tensorflow_CollectionDef_AnyList_value)) {
    assets.push_back(RF_PARSE(AssetFileDef, FromField(google_protobuf_Any_value(packed)), arena));
  }
  return assets;
}

// A model may hold ops that we lack, as long as nothing that it offers needs them.
void RequireImported(const MetaGraph* meta_graph, Names needed,
                     const TF_ImportGraphDefResults& results) {
  upb_StringView key;
  const tensorflow_SignatureDef* signature;
  for (size_t at = kUpb_Map_Begin;
       tensorflow_MetaGraphDef_signature_def_next(meta_graph, &key, &signature, &at);) {
    for (std::string_view name : OutputsOf(signature)) needed.push_back(name);
  }
  for (std::string_view name : needed) {
    const auto found = results.skipped.find(InputName(name).node);
    if (found == results.skipped.end()) continue;
    Throw(Code::kNotFound, "the model's '", name, "' needs the op ", found->second,
          ", which Rillflow does not implement");
  }
}

// The paths that the restoring and the initializing operations are fed.
class Paths {
 public:
  explicit Paths(TF_Session& session) : session_(session) {}

  void Feed(std::string_view tensor, const std::string& path) {
    feeds_[TensorNamed(*session_.graph, tensor)].reset(NewTensor(Tensor::String(path)));
  }

  void Run(const Names& names, const TF_Buffer* run_options) const {
    std::vector<TF_Output> inputs;
    std::vector<TF_Tensor*> values;
    std::vector<const TF_Operation*> targets;
    for (const auto& [input, value] : feeds_) {
      inputs.push_back(input);
      values.push_back(value.get());
    }
    for (std::string_view name : names) targets.push_back(OperationNamed(*session_.graph, name));
    if (!targets.empty())
      session_.Run({inputs, {}, targets}, values.data(), {}, run_options, nullptr);
  }

 private:
  TF_Session& session_;
  std::map<TF_Output, std::unique_ptr<TF_Tensor>> feeds_;
};

void Load(TF_Session& session, MetaGraph* meta_graph, const std::string& folder, bool confines,
          const TF_Buffer* run_options, MessageArena& arena) {
  TF_ImportGraphDefOptions options{.checks_colocations = false, .skips_missing_ops = true};
  if (confines)
    options.confined_to = files::FileSystemFor(folder, files::Access::kRead).Resolve(folder);
  GraphProto* proto = Allocated(tensorflow_MetaGraphDef_mutable_graph_def(meta_graph, arena.get()));
  const TF_ImportGraphDefResults results = Import(*session.graph, proto, arena, options);
  const Names initializers = Initializers(meta_graph);
  RequireImported(meta_graph, initializers, results);

  Paths paths(session);
  for (const tensorflow_AssetFileDef* asset : Assets(meta_graph, arena)) {
    const std::string_view name = FromField(tensorflow_AssetFileDef_filename(asset));
    const std::string path = files::JoinPath(files::JoinPath(folder, "assets"), name);
    if (confines && !files::IsInside(folder, path)) {
      Throw(Code::kPermissionDenied, "the asset '", name, "' lies outside the model's folder, ",
            folder);
    }
    const tensorflow_TensorInfo* info = tensorflow_AssetFileDef_tensor_info(asset);
    paths.Feed(info ? FromField(tensorflow_TensorInfo_name(info)) : "", path);
  }
  const std::string checkpoint = files::JoinPath(folder, "variables/variables");
  const tensorflow_SaverDef* saver = tensorflow_MetaGraphDef_saver_def(meta_graph);
  const bool has_variables =
      std::ranges::any_of(session.graph->operations, [](const auto& operation) {
        return operation->type == "VarHandleOp" || UsesReference(operation->record);
      });
  if (saver && (has_variables || files::Exists(checkpoint + ".index"))) {
    const Names restore = {FromField(tensorflow_SaverDef_restore_op_name(saver))};
    RequireImported(meta_graph, restore, results);
    paths.Feed(FromField(tensorflow_SaverDef_filename_tensor_name(saver)), checkpoint);
    paths.Run(restore, run_options);
  }
  paths.Run(initializers, run_options);
}

}  // namespace

TF_Session* TF_LoadSessionFromSavedModel(const TF_SessionOptions* options,
                                         const TF_Buffer* run_options, const char* folder,
                                         const char* const* tags, int num_tags, TF_Graph* graph,
                                         TF_Buffer* meta_graph_def, TF_Status* status) {
  return GuardGraph(graph, status, [&] {
    RF_REQUIRE(graph->operations.empty(), "the graph must be empty, but has ",
               graph->operations.size(), " operations");
    const std::string bytes = ReadModel(std::string(RequiredText(folder, "the folder")));
    MessageArena arena;
    MetaGraph* meta_graph =
        FindTagged(RF_PARSE(SavedModel, bytes, arena), ArrayOf(tags, num_tags, "tags"));
    // Loading may rewrite the message.
    const std::string original = meta_graph_def ? RF_SERIALIZE(MetaGraphDef, meta_graph) : "";
    Transaction transaction(*graph);
    auto session = std::make_unique<TF_Session>(*graph, Required(options, "the options"));
    Load(*session, meta_graph, folder, !IsModelIoAllowed(*options), run_options, arena);
    if (meta_graph_def) FillBuffer(meta_graph_def, original);
    transaction.Keep();
    return session.release();
  });
}
