// The C API for graphs and sessions. docs/c_api.md describes it.
//
// The caller owns what TF_New* and TF_Load* return, and every TF_Tensor*, TF_Function* and
// TF_Buffer* that it is given. Each TF_Delete* accepts null.
#pragma once

#include "tensorflow/c/tf_attrtype.h"
#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_datatype.h"
#include "tensorflow/c/tf_function.h"
#include "tensorflow/c/tf_graph.h"
#include "tensorflow/c/tf_graph_import.h"
#include "tensorflow/c/tf_library.h"
#include "tensorflow/c/tf_operation.h"
#include "tensorflow/c/tf_session.h"
#include "tensorflow/c/tf_status.h"
#include "tensorflow/c/tf_tensor.h"
#include "tensorflow/c/tf_tstring.h"

TF_BEGIN_DECLARATIONS

// The version of TensorFlow whose API this is, as "2.22.0".
TF_CAPI_EXPORT const char* TF_Version(void);

// Makes `to` the tensor that a serialized TensorProto describes.
TF_CAPI_EXPORT void TF_TensorFromProto(const TF_Buffer* from, TF_Tensor* to, TF_Status* status);

TF_END_DECLARATIONS
