// Trains a small network on y = x1 * x2, with TF_AddGradients and plain gradient descent, and
// prints the loss as it falls.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/c/c_api.h"

enum { kExamples = 64, kHidden = 8, kWeights = 4, kSteps = 400 };

static TF_Graph* graph;
static TF_Status* status;

static void Check(void) {
  if (TF_GetCode(status) == TF_OK) return;
  fprintf(stderr, "%s\n", TF_Message(status));
  exit(1);
}

// The same numbers from -1 to 1 on every machine.
static float Random(void) {
  static uint32_t state = 1;
  state = state * 1664525u + 1013904223u;
  return (float)(state >> 8) / (1 << 23) - 1;
}

static TF_Tensor* NewMatrix(int64_t rows, int64_t columns) {
  const int64_t dims[] = {rows, columns};
  TF_Tensor* tensor = TF_AllocateTensor(TF_FLOAT, dims, 2, rows * columns * sizeof(float));
  for (int i = 0; i < rows * columns; ++i) ((float*)TF_TensorData(tensor))[i] = Random();
  return tensor;
}

static TF_OperationDescription* Start(const char* type) {
  static int count;
  char name[64];
  snprintf(name, sizeof name, "%s_%d", type, count++);
  return TF_NewOperation(graph, type, name);
}

static TF_Output Finish(TF_OperationDescription* description) {
  const TF_Output output = {TF_FinishOperation(description, status), 0};
  Check();
  return output;
}

static TF_Output Unary(const char* type, TF_Output x) {
  TF_OperationDescription* description = Start(type);
  TF_AddInput(description, x);
  if (!strcmp(type, "ReadVariableOp")) TF_SetAttrType(description, "dtype", TF_FLOAT);
  return Finish(description);
}

static TF_Output Binary(const char* type, TF_Output x, TF_Output y) {
  TF_OperationDescription* description = Start(type);
  TF_AddInput(description, x);
  TF_AddInput(description, y);
  return Finish(description);
}

// Deletes the tensor.
static TF_Output Constant(TF_Tensor* value) {
  TF_OperationDescription* description = Start("Const");
  TF_SetAttrType(description, "dtype", TF_TensorType(value));
  TF_SetAttrTensor(description, "value", value, status);
  TF_DeleteTensor(value);
  return Finish(description);
}

static TF_Output Values(TF_DataType type, int64_t count, const void* values) {
  TF_Tensor* tensor = TF_AllocateTensor(type, &count, 1, count * TF_DataTypeSize(type));
  memcpy(TF_TensorData(tensor), values, TF_TensorByteSize(tensor));
  return Constant(tensor);
}

static TF_Output Placeholder(void) {
  TF_OperationDescription* description = Start("Placeholder");
  TF_SetAttrType(description, "dtype", TF_FLOAT);
  return Finish(description);
}

static TF_Output Variable(const char* name, const int64_t* dims) {
  TF_OperationDescription* description = Start("VarHandleOp");
  TF_SetAttrType(description, "dtype", TF_FLOAT);
  TF_SetAttrShape(description, "shape", dims, 2);
  TF_SetAttrString(description, "shared_name", name, strlen(name));
  return Finish(description);
}

int main(void) {
  const char* names[kWeights] = {"w1", "b1", "w2", "b2"};
  const int64_t shapes[kWeights][2] = {{2, kHidden}, {1, kHidden}, {kHidden, 1}, {1, 1}};
  const int32_t axes[] = {0, 1};
  const float rate = 0.1f;
  graph = TF_NewGraph();
  status = TF_NewStatus();

  TF_Output variables[kWeights], weights[kWeights], gradients[kWeights];
  const TF_Operation *initializers[kWeights], *updates[kWeights];
  for (int i = 0; i < kWeights; ++i) {
    variables[i] = Variable(names[i], shapes[i]);
    weights[i] = Unary("ReadVariableOp", variables[i]);
    const TF_Output first = Constant(NewMatrix(shapes[i][0], shapes[i][1]));
    initializers[i] = Binary("AssignVariableOp", variables[i], first).oper;
  }
  const TF_Output inputs[] = {Placeholder(), Placeholder()};
  const TF_Output hidden =
      Unary("Tanh", Binary("Add", Binary("MatMul", inputs[0], weights[0]), weights[1]));
  const TF_Output guess = Binary("Add", Binary("MatMul", hidden, weights[2]), weights[3]);
  const TF_Output errors = Unary("Square", Binary("Sub", guess, inputs[1]));
  TF_Output loss = Binary("Mean", errors, Values(TF_INT32, 2, axes));
  TF_AddGradients(graph, &loss, 1, weights, kWeights, NULL, status, gradients);
  Check();
  for (int i = 0; i < kWeights; ++i) {
    const TF_Output step = Binary("Mul", gradients[i], Values(TF_FLOAT, 1, &rate));
    updates[i] = Binary("AssignSubVariableOp", variables[i], step).oper;
  }

  TF_Tensor* data[2];
  data[0] = NewMatrix(kExamples, 2);
  data[1] = NewMatrix(kExamples, 1);
  const float* x = (const float*)TF_TensorData(data[0]);
  for (int i = 0; i < kExamples; ++i) ((float*)TF_TensorData(data[1]))[i] = x[2 * i] * x[2 * i + 1];

  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_Session* session = TF_NewSession(graph, options, status);
  Check();
  TF_SessionRun(session, NULL, NULL, NULL, 0, NULL, NULL, 0, initializers, kWeights, NULL, status);
  Check();
  for (int step = 0; step <= kSteps; ++step) {
    TF_Tensor* result;
    TF_SessionRun(session, NULL, inputs, data, 2, &loss, &result, 1, updates, kWeights, NULL,
                  status);
    Check();
    if (step % 100 == 0) printf("step %d: loss %.5f\n", step, *(float*)TF_TensorData(result));
    TF_DeleteTensor(result);
  }

  TF_DeleteTensor(data[0]);
  TF_DeleteTensor(data[1]);
  TF_DeleteSession(session, status);
  TF_DeleteSessionOptions(options);
  TF_DeleteGraph(graph);
  TF_DeleteStatus(status);
  return 0;
}
