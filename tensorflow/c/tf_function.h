// Functions, which graphs and eager contexts call by name. Include c_api.h for this.
#pragma once

#include "tensorflow/c/tf_operation.h"

TF_BEGIN_DECLARATIONS

typedef struct TF_Function TF_Function;
// There are none yet: pass null.
typedef struct TF_FunctionOptions TF_FunctionOptions;

// A function from `inputs` to `outputs`. Its body is `operations` or, if `num_operations` is -1,
// every operation of the graph except those of the inputs. `output_names` and `description` may be
// null. With `append_hash`, the name ends in a hash of the definition.
TF_CAPI_EXPORT TF_Function* TF_GraphToFunction(
    const TF_Graph* graph, const char* name, unsigned char append_hash, int num_operations,
    const TF_Operation* const* operations, int num_inputs, const TF_Output* inputs, int num_outputs,
    const TF_Output* outputs, const char* const* output_names, const TF_FunctionOptions* options,
    const char* description, TF_Status* status);
// The same, with operations of the body that every call runs.
TF_CAPI_EXPORT TF_Function* TF_GraphToFunctionWithControlOutputs(
    const TF_Graph* graph, const char* name, unsigned char append_hash, int num_operations,
    const TF_Operation* const* operations, int num_inputs, const TF_Output* inputs, int num_outputs,
    const TF_Output* outputs, const char* const* output_names, int num_control_outputs,
    const TF_Operation* const* control_outputs, const char* const* control_output_names,
    const TF_FunctionOptions* options, const char* description, TF_Status* status);

TF_CAPI_EXPORT TF_Function* TF_FunctionImportFunctionDef(const void* proto, size_t length,
                                                         TF_Status* status);
TF_CAPI_EXPORT void TF_FunctionToFunctionDef(TF_Function* function, TF_Buffer* function_def,
                                             TF_Status* status);
TF_CAPI_EXPORT const char* TF_FunctionName(TF_Function* function);
// The values are serialized AttrValues.
TF_CAPI_EXPORT void TF_FunctionSetAttrValueProto(TF_Function* function, const char* name,
                                                 const void* proto, size_t length,
                                                 TF_Status* status);
TF_CAPI_EXPORT void TF_FunctionGetAttrValueProto(TF_Function* function, const char* name,
                                                 TF_Buffer* value, TF_Status* status);
TF_CAPI_EXPORT void TF_DeleteFunction(TF_Function* function);

// Fails if another function or an op has the name. `gradient` may be null. It takes the function's
// inputs and then the gradients of its outputs, and returns the gradients of the inputs.
TF_CAPI_EXPORT void TF_GraphCopyFunction(TF_Graph* graph, const TF_Function* function,
                                         const TF_Function* gradient, TF_Status* status);
TF_CAPI_EXPORT int TF_GraphNumFunctions(TF_Graph* graph);
// Writes copies of at most `room` functions, and returns how many it wrote.
TF_CAPI_EXPORT int TF_GraphGetFunctions(TF_Graph* graph, TF_Function** functions, int room,
                                        TF_Status* status);

TF_END_DECLARATIONS
