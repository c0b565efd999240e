// More for kernels: inputs by name, shapes among the attributes, and variables.
#pragma once

#include "tensorflow/c/kernels.h"

TF_BEGIN_DECLARATIONS

TF_CAPI_EXPORT void TF_GetInputByName(TF_OpKernelContext* context, const char* name,
                                      TF_Tensor** tensor, TF_Status* status);
// `num_dims` must be the shape's rank, which TF_OpKernelConstruction_GetAttrSize tells.
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrTensorShape(TF_OpKernelConstruction* context,
                                                               const char* name, int64_t* dims,
                                                               size_t num_dims, TF_Status* status);
// No input is a reference.
TF_CAPI_EXPORT bool TF_IsRefInput(TF_OpKernelContext* context, int index, TF_Status* status);

// These change the variable of a resource input, using another input. The runtime makes the copies
// in host memory itself, so it has no need to call `copy`. `update` changes `variable` in place.
TF_CAPI_EXPORT void TF_AssignVariable(
    TF_OpKernelContext* context, int variable_index, int value_index, bool validate_shape,
    void (*copy)(TF_OpKernelContext*, TF_Tensor* from, TF_Tensor* to), TF_Status* status);
TF_CAPI_EXPORT void TF_AssignUpdateVariable(
    TF_OpKernelContext* context, int variable_index, int value_index, int kind, int is_variant,
    void (*copy)(TF_OpKernelContext*, TF_Tensor* from, TF_Tensor* to),
    void (*update)(TF_OpKernelContext*, TF_Tensor* variable, TF_Tensor* value, int kind),
    TF_Status* status);

TF_END_DECLARATIONS
