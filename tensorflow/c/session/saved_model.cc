// Loading a SavedModel's graph into a session.
#include <cstdlib>

#include "tensorflow/c/basics/tensor.h"
#include "tensorflow/c/graph/import.h"
#include "tensorflow/c/session/meta_graph.h"
#include "tensorflow/c/session/names.h"
#include "tensorflow/c/session/session.h"
#include "tensorflow/core/formats/graphs/node_order.h"
#include "tensorflow/core/platform/staged_files.h"
#include "tensorflow/core/protobuf/saved_model.upb.h"
#include "tensorflow/core/protobuf/saver.upb.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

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

const MetaGraph* FindTagged(const tensorflow_SavedModel* model, std::span<const char* const> tags) {
  std::set<std::string_view> wanted;
  for (const char* tag : tags) wanted.insert(RequiredText(tag, "a tag"));
  std::vector<std::string> offered;
  for (const MetaGraph* meta_graph : Items(model, tensorflow_SavedModel_meta_graphs)) {
    std::set<std::string_view> own;
    for (upb_StringView tag : Items(tensorflow_MetaGraphDef_meta_info_def(meta_graph),
                                    tensorflow_MetaGraphDef_MetaInfoDef_tags)) {
      own.insert(FromField(tag));
    }
    if (own == wanted) return meta_graph;
    offered.push_back(StrCat("{ ", StrJoin(own, " "), " }"));
  }
  Throw(Code::kNotFound, "Could not find meta graph def matching supplied tags: { ",
        StrJoin(wanted, " "), " }. The model has ", StrJoin(offered));
}

// A model may hold ops that we lack, as long as nothing that it offers needs them.
void RequireImported(const Names& needed, const TF_ImportGraphDefResults& results) {
  for (std::string_view name : needed) {
    const auto found = results.skipped.find(InputName(name).node);
    if (found == results.skipped.end()) continue;
    Throw(Code::kNotFound, "the model's '", name, "' needs the op ", found->second,
          ", which Rillflow does not implement");
  }
}

// The same goes for control flow that cannot be rewritten, such as that of an older model's
// training. Then only the nodes that `needed` depend on are imported.
void ImportModel(TF_Graph& graph, const MetaGraph* meta_graph, const Names& needed,
                 const TF_ImportGraphDefOptions& options) {
  const GraphProto* saved = tensorflow_MetaGraphDef_graph_def(meta_graph);
  const std::string bytes = saved ? RF_SERIALIZE(GraphDef, saved) : "";
  MessageArena arena;
  try {
    RequireImported(needed, Import(graph, RF_PARSE(GraphDef, bytes, arena), arena, options));
  } catch (const Error& error) {
    if (error.code() != Code::kUnimplemented) throw;
    GraphProto* pruned = RF_PARSE(GraphDef, bytes, arena);
    Prune(pruned, needed, arena);
    RequireImported(needed, Import(graph, pruned, arena, options));
  }
}

// `paths` has what to feed, by the names of the tensors.
void RunWithPaths(TF_Session& session, const Names& names,
                  const std::map<std::string, std::string>& paths, const TF_Buffer* run_options) {
  std::vector<TF_Output> inputs;
  std::vector<std::unique_ptr<TF_Tensor>> owned;
  std::vector<TF_Tensor*> values;
  std::vector<const TF_Operation*> targets;
  for (const auto& [tensor, path] : paths) {
    inputs.push_back(TensorNamed(*session.graph, tensor));
    values.push_back(owned.emplace_back(NewTensor(Tensor::String(path))).get());
  }
  for (std::string_view name : names) targets.push_back(OperationNamed(*session.graph, name));
  if (!targets.empty()) session.Run({inputs, {}, targets}, values.data(), {}, run_options, nullptr);
}

void Load(TF_Session& session, const MetaGraph* meta_graph, const std::string& folder,
          bool confines, const TF_Buffer* run_options) {
  const Names initializers = Initializers(meta_graph);
  Names needed = SignatureTensors(meta_graph), restorers;
  needed.insert(needed.end(), initializers.begin(), initializers.end());
  std::map<std::string, std::string> paths;
  for (const auto& [tensor, name] : Assets(meta_graph)) {
    const std::string path = files::JoinPath(files::JoinPath(folder, "assets"), name);
    if (confines && !files::IsInside(folder, path)) {
      Throw(Code::kPermissionDenied, "the asset '", name, "' lies outside the model's folder, ",
            folder);
    }
    paths[tensor] = path;
  }
  const std::string checkpoint = files::JoinPath(folder, "variables/variables");
  const tensorflow_SaverDef* saver = tensorflow_MetaGraphDef_saver_def(meta_graph);
  if (saver && (HasVariables(meta_graph) || files::Exists(checkpoint + ".index"))) {
    needed.push_back(restorers.emplace_back(FromField(tensorflow_SaverDef_restore_op_name(saver))));
    paths.emplace(FromField(tensorflow_SaverDef_filename_tensor_name(saver)), checkpoint);
  }
  for (const auto& [tensor, path] : paths) needed.push_back(tensor);

  TF_ImportGraphDefOptions options{.checks_colocations = false, .skips_missing_ops = true};
  if (confines)
    options.confined_to = files::FileSystemFor(folder, files::Access::kRead).Resolve(folder);
  ImportModel(*session.graph, meta_graph, needed, options);
  RunWithPaths(session, restorers, paths, run_options);
  RunWithPaths(session, initializers, paths, run_options);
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
    const MetaGraph* meta_graph =
        FindTagged(RF_PARSE(SavedModel, bytes, arena), ArrayOf(tags, num_tags, "tags"));
    Transaction transaction(*graph);
    auto session = std::make_unique<TF_Session>(*graph, Required(options, "the options"));
    Load(*session, meta_graph, folder, !IsModelIoAllowed(*options), run_options);
    if (meta_graph_def) FillBuffer(meta_graph_def, RF_SERIALIZE(MetaGraphDef, meta_graph));
    transaction.Keep();
    return session.release();
  });
}
