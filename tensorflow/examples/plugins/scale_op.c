// A plugin with one op, which multiplies a tensor by an attribute and counts the positive results:
//
//   y, positives = tf.load_op_library("libscale_op.so").scale_and_count(x, factor=3.0)
#include <math.h>

#include "tensorflow/c/kernels.h"
#include "tensorflow/c/ops.h"

static void InferShapes(TF_ShapeInferenceContext* context, TF_Status* status) {
  TF_ShapeHandle* shape = TF_NewShapeHandle();
  TF_ShapeHandle* scalar = TF_ShapeInferenceContextScalar(context);
  TF_ShapeInferenceContextGetInput(context, 0, shape, status);
  TF_ShapeInferenceContextSetOutput(context, 0, shape, status);
  TF_ShapeInferenceContextSetOutput(context, 1, scalar, status);
  TF_DeleteShapeHandle(shape);
  TF_DeleteShapeHandle(scalar);
}

static void* Create(TF_OpKernelConstruction* context) {
  TF_Status* status = TF_NewStatus();
  float* factor = (float*)calloc(1, sizeof(float));
  TF_OpKernelConstruction_GetAttrFloat(context, "factor", factor, status);
  if (TF_GetCode(status) == TF_OK && !isfinite(*factor)) {
    TF_SetStatus(status, TF_INVALID_ARGUMENT, "the factor must be finite");
  }
  if (TF_GetCode(status) != TF_OK) TF_OpKernelConstruction_Failure(context, status);
  TF_DeleteStatus(status);
  return factor;
}

static int64_t Scale(const TF_Tensor* x, float factor, TF_Tensor* y) {
  const void* from = TF_TensorData(x);
  void* to = TF_TensorData(y);
  int64_t positives = 0;
  for (int64_t i = 0; i < TF_TensorElementCount(x); ++i) {
    if (TF_TensorType(x) == TF_FLOAT) {
      positives += (((float*)to)[i] = ((const float*)from)[i] * factor) > 0;
    } else {
      positives += (((double*)to)[i] = ((const double*)from)[i] * factor) > 0;
    }
  }
  return positives;
}

static void Compute(void* factor, TF_OpKernelContext* context) {
  TF_Status* status = TF_NewStatus();
  TF_Tensor *x = NULL, *y = NULL, *positives = NULL;
  int64_t dims[256];
  TF_GetInput(context, 0, &x, status);
  if (x) {
    for (int axis = 0; axis < TF_NumDims(x); ++axis) dims[axis] = TF_Dim(x, axis);
    y = TF_AllocateOutput(context, 0, TF_TensorType(x), dims, TF_NumDims(x), TF_TensorByteSize(x),
                          status);
  }
  if (y) positives = TF_AllocateOutput(context, 1, TF_INT64, NULL, 0, sizeof(int64_t), status);
  if (positives) {
    *(int64_t*)TF_TensorData(positives) = Scale(x, *(float*)factor, y);
  } else {
    TF_OpKernelContext_Failure(context, status);
  }
  TF_DeleteTensor(x);
  TF_DeleteTensor(y);
  TF_DeleteTensor(positives);
  TF_DeleteStatus(status);
}

// Runs as the library is loaded.
__attribute__((constructor)) static void Register(void) {
  const TF_DataType types[] = {TF_FLOAT, TF_DOUBLE};
  TF_Status* status = TF_NewStatus();
  TF_OpDefinitionBuilder* op = TF_NewOpDefinitionBuilder("ScaleAndCount");
  TF_OpDefinitionBuilderAddInput(op, "x: T");
  TF_OpDefinitionBuilderAddOutput(op, "y: T");
  TF_OpDefinitionBuilderAddOutput(op, "positives: int64");
  TF_OpDefinitionBuilderAddAttr(op, "T: {float, double}");
  TF_OpDefinitionBuilderAddAttr(op, "factor: float = 2.0");
  TF_OpDefinitionBuilderSetShapeInferenceFunction(op, InferShapes);
  TF_RegisterOpDefinition(op, status);
  for (int i = 0; i < 2 && TF_GetCode(status) == TF_OK; ++i) {
    TF_KernelBuilder* kernel = TF_NewKernelBuilder("ScaleAndCount", "CPU", Create, Compute, free);
    TF_KernelBuilder_TypeConstraint(kernel, "T", types[i], status);
    TF_RegisterKernelBuilder("ScaleAndCount", kernel, status);
  }
  TF_DeleteStatus(status);
}
