// Less common parts of the C API: settings, checkpoints, and questions about ops.
#pragma once

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/eager/c_api_experimental.h"

TF_BEGIN_DECLARATIONS

// A serialized ConfigProto and RunOptions.
TF_CAPI_EXPORT TF_Buffer* TF_CreateConfig(unsigned char enable_xla_compilation,
                                          unsigned char gpu_memory_allow_growth,
                                          unsigned int num_cpu_devices);
TF_CAPI_EXPORT TF_Buffer* TF_CreateRunOptions(unsigned char enable_full_trace);
// Notes the wish in the options' config. Every run is compiled either way.
TF_CAPI_EXPORT void TF_EnableXLACompilation(TF_SessionOptions* options, unsigned char enable);

// Descriptions for people. The caller frees them with free().
TF_CAPI_EXPORT const char* TF_GraphDebugString(TF_Graph* graph, size_t* length);
TF_CAPI_EXPORT char* TF_FunctionDebugString(TF_Function* function, size_t* length);

TF_CAPI_EXPORT void TF_GraphRemoveFunction(TF_Graph* graph, const char* name, TF_Status* status);
// Whether a node that is colocated with an unknown one is an error, as it is by default.
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsSetValidateColocationConstraints(
    TF_ImportGraphDefOptions* options, unsigned char enable);
TF_CAPI_EXPORT void TF_MakeInternalErrorStatus(TF_Status* status, const char* message);

TF_CAPI_EXPORT int TF_OpIsStateful(const char* type, TF_Status* status);
// The name of the attribute that has the length of a list of inputs.
TF_CAPI_EXPORT const char* TF_GetNumberAttrForOpListInput(const char* type, int input_index,
                                                          TF_Status* status);

// Asks whether an op has a kernel for some dtypes.
typedef struct TF_AttrBuilder TF_AttrBuilder;

TF_CAPI_EXPORT TF_AttrBuilder* TF_NewAttrBuilder(const char* type);
TF_CAPI_EXPORT void TF_DeleteAttrBuilder(TF_AttrBuilder* builder);
TF_CAPI_EXPORT void TF_AttrBuilderSetType(TF_AttrBuilder* builder, const char* name,
                                          TF_DataType value);
TF_CAPI_EXPORT void TF_AttrBuilderSetTypeList(TF_AttrBuilder* builder, const char* name,
                                              const TF_DataType* values, int count);
// TF_NOT_FOUND if it has none.
TF_CAPI_EXPORT void TF_AttrBuilderCheckCanRunOnDevice(TF_AttrBuilder* builder,
                                                      const char* device_type, TF_Status* status);

// -1 stands for an unknown size or rank.
typedef struct TF_ShapeAndType {
  int num_dims;
  int64_t* dims;
  TF_DataType dtype;
} TF_ShapeAndType;

typedef struct TF_ShapeAndTypeList {
  int num_items;
  TF_ShapeAndType* items;
} TF_ShapeAndTypeList;

// The items start as scalars without a type.
TF_CAPI_EXPORT TF_ShapeAndTypeList* TF_NewShapeAndTypeList(int count);
TF_CAPI_EXPORT void TF_ShapeAndTypeListSetShape(TF_ShapeAndTypeList* list, int index,
                                                const int64_t* dims, int num_dims);
TF_CAPI_EXPORT void TF_ShapeAndTypeListSetUnknownShape(TF_ShapeAndTypeList* list, int index);
TF_CAPI_EXPORT void TF_ShapeAndTypeListSetDtype(TF_ShapeAndTypeList* list, int index,
                                                TF_DataType type);
TF_CAPI_EXPORT void TF_DeleteShapeAndTypeList(TF_ShapeAndTypeList* list);
// For an array that TFE_InferShapes gave.
TF_CAPI_EXPORT void TF_DeleteShapeAndTypeListArray(TF_ShapeAndTypeList** lists, int count);

// The outputs that the op would have for inputs of these shapes, rather than for its own. The
// optional arguments tell, for each input, its value, the sizes that it holds, and what it is a
// handle to. `output_contents` may be null too.
TF_CAPI_EXPORT void TFE_InferShapes(TFE_Op* op, TF_ShapeAndTypeList* input_shapes,
                                    TF_Tensor** input_tensors,
                                    TF_ShapeAndTypeList* inputs_as_shapes,
                                    TF_ShapeAndTypeList** input_contents,
                                    TF_ShapeAndTypeList** output_shapes,
                                    TF_ShapeAndTypeList*** output_contents, TF_Status* status);

// The tensors of a checkpoint, sorted by name. For one thread at a time.
typedef struct TF_CheckpointReader TF_CheckpointReader;

TF_CAPI_EXPORT TF_CheckpointReader* TF_NewCheckpointReader(const char* prefix, TF_Status* status);
TF_CAPI_EXPORT void TF_DeleteCheckpointReader(TF_CheckpointReader* reader);
TF_CAPI_EXPORT int TF_CheckpointReaderSize(TF_CheckpointReader* reader);
// Null if there is none. The name belongs to the reader.
TF_CAPI_EXPORT const char* TF_CheckpointReaderGetVariable(TF_CheckpointReader* reader, int index);
TF_CAPI_EXPORT int TF_CheckpointReaderHasTensor(TF_CheckpointReader* reader, const char* name);
// 0 and -1 if there is none.
TF_CAPI_EXPORT TF_DataType TF_CheckpointReaderGetVariableDataType(TF_CheckpointReader* reader,
                                                                  const char* name);
TF_CAPI_EXPORT int TF_CheckpointReaderGetVariableNumDims(TF_CheckpointReader* reader,
                                                         const char* name);
TF_CAPI_EXPORT void TF_CheckpointReaderGetVariableShape(TF_CheckpointReader* reader,
                                                        const char* name, int64_t* dims,
                                                        int num_dims, TF_Status* status);
TF_CAPI_EXPORT TF_Tensor* TF_CheckpointReaderGetTensor(TF_CheckpointReader* reader,
                                                       const char* name, TF_Status* status);

TF_END_DECLARATIONS
