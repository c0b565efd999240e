// The C functions around Import.
#include <algorithm>

#include "tensorflow/c/c_api_experimental.h"
#include "tensorflow/c/graph/import.h"

using namespace rillflow;
using namespace rillflow::c;

TF_ImportGraphDefOptions* TF_NewImportGraphDefOptions() {
  return new (std::nothrow) TF_ImportGraphDefOptions;
}

void TF_DeleteImportGraphDefOptions(TF_ImportGraphDefOptions* options) { delete options; }

void TF_ImportGraphDefOptionsSetPrefix(TF_ImportGraphDefOptions* options, const char* prefix) {
  GuardForLater(options->status, [&] { options->prefix = RequiredText(prefix, "the prefix"); });
}

void TF_ImportGraphDefOptionsSetDefaultDevice(TF_ImportGraphDefOptions* options,
                                              const char* device) {
  GuardForLater(options->status,
                [&] { options->default_device = RequiredText(device, "the device"); });
}

void TF_ImportGraphDefOptionsSetUniquifyNames(TF_ImportGraphDefOptions* options,
                                              unsigned char enable) {
  options->uniquifies_names = enable;
}

void TF_ImportGraphDefOptionsSetUniquifyPrefix(TF_ImportGraphDefOptions* options,
                                               unsigned char enable) {
  options->uniquifies_prefix = enable;
}

void TF_ImportGraphDefOptionsSetValidateColocationConstraints(TF_ImportGraphDefOptions* options,
                                                              unsigned char enable) {
  options->checks_colocations = enable;
}

void TF_ImportGraphDefOptionsAddInputMapping(TF_ImportGraphDefOptions* options, const char* name,
                                             int index, TF_Output replacement) {
  GuardForLater(options->status, [&] {
    options->mappings[{std::string(RequiredText(name, "the name")), index}] = replacement;
  });
}

void TF_ImportGraphDefOptionsRemapControlDependency(TF_ImportGraphDefOptions* options,
                                                    const char* name, TF_Operation* replacement) {
  TF_ImportGraphDefOptionsAddInputMapping(options, name, options->kControl,
                                          {replacement, options->kControl});
}

void TF_ImportGraphDefOptionsAddControlDependency(TF_ImportGraphDefOptions* options,
                                                  TF_Operation* operation) {
  GuardForLater(options->status, [&] { options->control_inputs.push_back(operation); });
}

void TF_ImportGraphDefOptionsAddReturnOutput(TF_ImportGraphDefOptions* options, const char* name,
                                             int index) {
  GuardForLater(options->status, [&] {
    options->return_outputs.emplace_back(RequiredText(name, "the name"), index);
  });
}

void TF_ImportGraphDefOptionsAddReturnOperation(TF_ImportGraphDefOptions* options,
                                                const char* name) {
  GuardForLater(options->status,
                [&] { options->return_operations.emplace_back(RequiredText(name, "the name")); });
}

int TF_ImportGraphDefOptionsNumReturnOutputs(const TF_ImportGraphDefOptions* options) {
  return options->return_outputs.size();
}

int TF_ImportGraphDefOptionsNumReturnOperations(const TF_ImportGraphDefOptions* options) {
  return options->return_operations.size();
}

TF_ImportGraphDefResults* TF_GraphImportGraphDefWithResults(TF_Graph* graph,
                                                            const TF_Buffer* graph_def,
                                                            const TF_ImportGraphDefOptions* options,
                                                            TF_Status* status) {
  return GuardGraph(graph, status, [&] {
    MessageArena arena;
    auto results = std::make_unique<TF_ImportGraphDefResults>(
        Import(*graph, RF_PARSE(GraphDef, BytesOf(graph_def), arena), arena,
               Required(options, "the options")));
    for (const std::string& name : results->unused_names)
      results->unused_name_pointers.push_back(name.c_str());
    return results.release();
  });
}

void TF_GraphImportGraphDef(TF_Graph* graph, const TF_Buffer* graph_def,
                            const TF_ImportGraphDefOptions* options, TF_Status* status) {
  delete TF_GraphImportGraphDefWithResults(graph, graph_def, options, status);
}

void TF_GraphImportGraphDefWithReturnOutputs(TF_Graph* graph, const TF_Buffer* graph_def,
                                             const TF_ImportGraphDefOptions* options,
                                             TF_Output* outputs, int count, TF_Status* status) {
  GuardGraph(graph, status, [&] {
    const size_t wanted = Required(options, "the options").return_outputs.size();
    RF_REQUIRE(ArrayOf(outputs, count, "outputs").size() == wanted, "the options ask for ", wanted,
               " outputs, but there are places for ", count);
    MessageArena arena;
    GraphProto* proto = RF_PARSE(GraphDef, BytesOf(graph_def), arena);
    std::ranges::copy(Import(*graph, proto, arena, *options).outputs, outputs);
  });
}

void TF_ImportGraphDefResultsReturnOutputs(TF_ImportGraphDefResults* results, int* count,
                                           TF_Output** outputs) {
  *count = results->outputs.size();
  *outputs = results->outputs.data();
}

void TF_ImportGraphDefResultsReturnOperations(TF_ImportGraphDefResults* results, int* count,
                                              TF_Operation*** operations) {
  *count = results->operations.size();
  *operations = results->operations.data();
}

void TF_ImportGraphDefResultsMissingUnusedInputMappings(TF_ImportGraphDefResults* results,
                                                        int* count, const char*** names,
                                                        int** indices) {
  *count = results->unused_indices.size();
  *names = results->unused_name_pointers.data();
  *indices = results->unused_indices.data();
}

void TF_DeleteImportGraphDefResults(TF_ImportGraphDefResults* results) { delete results; }
