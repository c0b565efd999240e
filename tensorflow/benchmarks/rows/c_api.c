// The work of the rows in c_api.py: a library with two loops, and a program that runs one once.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/eager/c_api.h"

enum { kWidth = 16 };

static TF_Status* status;

static void Check(void) {
  if (TF_GetCode(status) == TF_OK) return;
  fprintf(stderr, "%s\n", TF_Message(status));
  exit(1);
}

static TF_Tensor* NewMatrix(int64_t rows, int64_t columns) {
  const int64_t dims[] = {rows, columns};
  TF_Tensor* tensor = TF_AllocateTensor(TF_FLOAT, dims, 2, rows * columns * sizeof(float));
  for (int i = 0; i < rows * columns; ++i) ((float*)TF_TensorData(tensor))[i] = (i % 7 + 1) / 8.0f;
  return tensor;
}

static float TakeFirst(TF_Tensor* tensor) {
  const float first = *(float*)TF_TensorData(tensor);
  TF_DeleteTensor(tensor);
  return first;
}

// Adds a 2x2 matrix to itself, with a new op each time.
float execute(int count) {
  static TFE_Context* context;
  static TFE_TensorHandle* x;
  if (!context) {
    status = TF_NewStatus();
    context = TFE_NewContext(TFE_NewContextOptions(), status);
    x = TFE_NewTensorHandle(NewMatrix(2, 2), status);
  }
  for (;;) {
    TFE_TensorHandle* sum;
    int outputs = 1;
    TFE_Op* op = TFE_NewOp(context, "AddV2", status);
    TFE_OpAddInput(op, x, status);
    TFE_OpAddInput(op, x, status);
    TFE_Execute(op, &sum, &outputs, status);
    Check();
    TFE_DeleteOp(op);
    TF_Tensor* last = --count ? NULL : TFE_TensorHandleResolve(sum, status);
    TFE_DeleteTensorHandle(sum);
    if (last) return TakeFirst(last);
  }
}

// With a tensor, a constant. Otherwise an op of up to two inputs, or a placeholder.
static TF_Output Add(TF_Graph* graph, const char* type, const char* name, TF_Tensor* value,
                     const TF_Output* x, const TF_Output* y) {
  TF_OperationDescription* description = TF_NewOperation(graph, type, name);
  if (value) TF_SetAttrTensor(description, "value", value, status);
  if (!x) TF_SetAttrType(description, "dtype", TF_FLOAT);
  if (x) TF_AddInput(description, *x);
  if (y) TF_AddInput(description, *y);
  const TF_Output output = {TF_FinishOperation(description, status), 0};
  Check();
  return output;
}

// Feeds one row to a dense layer.
float session_run(int count) {
  static TF_Session* session;
  static TF_Output input, output;
  static TF_Tensor* row;
  if (!session) {
    TF_Graph* graph = TF_NewGraph();
    status = TF_NewStatus();
    row = NewMatrix(1, kWidth);
    input = Add(graph, "Placeholder", "input", NULL, NULL, NULL);
    const TF_Output weights = Add(graph, "Const", "weights", NewMatrix(kWidth, kWidth), NULL, NULL);
    const TF_Output bias = Add(graph, "Const", "bias", row, NULL, NULL);
    const TF_Output product = Add(graph, "MatMul", "product", NULL, &input, &weights);
    const TF_Output sum = Add(graph, "AddV2", "sum", NULL, &product, &bias);
    output = Add(graph, "Relu", "output", NULL, &sum, NULL);
    session = TF_NewSession(graph, TF_NewSessionOptions(), status);
  }
  float first = 0;
  while (count--) {
    TF_Tensor* result;
    TF_SessionRun(session, NULL, &input, &row, 1, &output, &result, 1, NULL, 0, NULL, status);
    Check();
    first = TakeFirst(result);
  }
  return first;
}

int main(void) { return printf("%f\n", session_run(1)) < 0; }
