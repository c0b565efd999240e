// Graphs: shapes, loops, gradients and changes. Include c_api.h for this.
#pragma once

#include "tensorflow/c/tf_operation.h"

TF_BEGIN_DECLARATIONS

// Several threads may use a graph. A deleted one lasts until its sessions are deleted too.
TF_CAPI_EXPORT TF_Graph* TF_NewGraph(void);
TF_CAPI_EXPORT void TF_DeleteGraph(TF_Graph* graph);

// Null if there is none.
TF_CAPI_EXPORT TF_Operation* TF_GraphOperationByName(TF_Graph* graph, const char* name);
// Start with `*position` at 0. Null after the last operation.
TF_CAPI_EXPORT TF_Operation* TF_GraphNextOperation(TF_Graph* graph, size_t* position);

// These serialize a GraphDef, an OpDef and a VersionDef.
TF_CAPI_EXPORT void TF_GraphToGraphDef(TF_Graph* graph, TF_Buffer* graph_def, TF_Status* status);
TF_CAPI_EXPORT void TF_GraphGetOpDef(TF_Graph* graph, const char* type, TF_Buffer* op_def,
                                     TF_Status* status);
TF_CAPI_EXPORT void TF_GraphVersions(TF_Graph* graph, TF_Buffer* version_def, TF_Status* status);

// -1 stands for an unknown size or rank. Setting a shape adds to what is known, and fails if the
// two conflict.
TF_CAPI_EXPORT int TF_GraphGetTensorNumDims(TF_Graph* graph, TF_Output output, TF_Status* status);
TF_CAPI_EXPORT void TF_GraphGetTensorShape(TF_Graph* graph, TF_Output output, int64_t* dims,
                                           int num_dims, TF_Status* status);
TF_CAPI_EXPORT void TF_GraphSetTensorShape(TF_Graph* graph, TF_Output output, const int64_t* dims,
                                           int num_dims, TF_Status* status);

// Computes the output and returns 1, unless it depends on a placeholder or on state.
TF_CAPI_EXPORT unsigned char TF_TryEvaluateConstant(TF_Graph* graph, TF_Output output,
                                                    TF_Tensor** result, TF_Status* status);

// A loop under construction. The caller builds the condition and the body in their own graphs,
// from the given inputs, and sets `cond_output`, `body_outputs` and `name`.
typedef struct TF_WhileParams {
  const int ninputs;
  TF_Graph* const cond_graph;
  const TF_Output* const cond_inputs;
  TF_Output cond_output;
  TF_Graph* const body_graph;
  const TF_Output* const body_inputs;
  TF_Output* const body_outputs;
  const char* name;
} TF_WhileParams;

// After it has succeeded, call TF_FinishWhile or TF_AbortWhile. Both free the loop's graphs.
TF_CAPI_EXPORT TF_WhileParams TF_NewWhile(TF_Graph* graph, TF_Output* inputs, int count,
                                          TF_Status* status);
// Adds the loop, and writes the `ninputs` final values to `outputs`.
TF_CAPI_EXPORT void TF_FinishWhile(const TF_WhileParams* loop, TF_Status* status,
                                   TF_Output* outputs);
TF_CAPI_EXPORT void TF_AbortWhile(const TF_WhileParams* loop);

// Adds the gradients of the sum of `y` with respect to each of `x`, and writes them to `results`.
// `seeds` has the gradient of each `y`, or is null for ones. The new operations lie under
// "gradients/", the next time under "gradients_1/", and so on.
TF_CAPI_EXPORT void TF_AddGradients(TF_Graph* graph, TF_Output* y, int ny, TF_Output* x, int nx,
                                    TF_Output* seeds, TF_Status* status, TF_Output* results);
// The same under `prefix`, which must be new unless it is null.
TF_CAPI_EXPORT void TF_AddGradientsWithPrefix(TF_Graph* graph, const char* prefix, TF_Output* y,
                                              int ny, TF_Output* x, int nx, TF_Output* seeds,
                                              TF_Status* status, TF_Output* results);

// Changes to finished operations. Sessions see them from their next run on.
TF_CAPI_EXPORT void TF_UpdateEdge(TF_Graph* graph, TF_Output source, TF_Input destination,
                                  TF_Status* status);
TF_CAPI_EXPORT void TF_AddOperationControlInput(TF_Graph* graph, TF_Operation* operation,
                                                TF_Operation* input);
TF_CAPI_EXPORT void TF_RemoveAllControlInputs(TF_Graph* graph, TF_Operation* operation);
TF_CAPI_EXPORT void TF_SetRequestedDevice(TF_Graph* graph, TF_Operation* operation,
                                          const char* device);
TF_CAPI_EXPORT void TF_SetAttr(TF_Graph* graph, TF_Operation* operation, const char* name,
                               TF_Buffer* attr_value, TF_Status* status);
TF_CAPI_EXPORT void TF_ClearAttr(TF_Graph* graph, TF_Operation* operation, const char* name,
                                 TF_Status* status);

TF_END_DECLARATIONS
