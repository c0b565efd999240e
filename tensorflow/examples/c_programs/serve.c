// Answers one request from a model that Keras wrote with `model.export(FOLDER)`:
//
//   serve FOLDER NUMBER...
//
// The model has one float input and one float output. The numbers are a batch of its input.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/c/c_api.h"

enum { kMostAxes = 8 };

static void Require(int condition, const char* message) {
  if (condition) return;
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static void Check(const TF_Status* status) {
  Require(TF_GetCode(status) == TF_OK, TF_Message(status));
}

// The signatures come as a serialized MetaGraphDef. A larger program would use a protobuf library.
typedef struct {
  const unsigned char *at, *end;
} Bytes;

static uint64_t TakeNumber(Bytes* bytes) {
  uint64_t number = 0;
  for (int shift = 0; bytes->at < bytes->end && shift < 64; shift += 7) {
    number |= (uint64_t)(*bytes->at & 127) << shift;
    if (*bytes->at++ < 128) break;
  }
  return number;
}

// The next field of this number, in a message that has only integers, strings and messages.
static Bytes TakeField(Bytes* message, uint64_t number) {
  while (message->at < message->end) {
    const uint64_t tag = TakeNumber(message), size = TakeNumber(message);
    if (tag % 8 == 0) continue;
    if (size > (uint64_t)(message->end - message->at)) break;
    const Bytes field = {message->at, message->at + size};
    message->at = field.end;
    if (tag / 8 == number) return field;
  }
  Require(0, "the model has no signature 'serving_default' with an input and an output");
  return *message;
}

// The value of a map's entry with this key, or of its first entry.
static Bytes Entry(Bytes message, int number, const char* key) {
  for (;;) {
    Bytes entry = TakeField(&message, number);
    const Bytes own = TakeField(&entry, 1);
    const size_t size = own.end - own.at;
    if (!key || (size == strlen(key) && !memcmp(own.at, key, size))) return TakeField(&entry, 2);
  }
}

// The tensor that a TensorInfo names, as "operation:0".
static TF_Output Find(TF_Graph* graph, Bytes info) {
  const Bytes field = TakeField(&info, 1);
  char name[256];
  snprintf(name, sizeof name, "%.*s", (int)(field.end - field.at), (const char*)field.at);
  char* colon = strrchr(name, ':');
  if (colon) *colon = 0;
  const TF_Output output = {TF_GraphOperationByName(graph, name), colon ? atoi(colon + 1) : 0};
  Require(output.oper && TF_OperationOutputType(output) == TF_FLOAT,
          "the model must take and give floats");
  return output;
}

int main(int argc, char** argv) {
  enum { kSignaturesField = 5, kInputsField = 1, kOutputsField = 2 };
  Require(argc > 2, "usage: serve FOLDER NUMBER...");
  const char* tag = "serve";
  const int count = argc - 2;
  TF_Status* status = TF_NewStatus();
  TF_Graph* graph = TF_NewGraph();
  TF_Buffer* meta_graph = TF_NewBuffer();
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_Session* session =
      TF_LoadSessionFromSavedModel(options, NULL, argv[1], &tag, 1, graph, meta_graph, status);
  Check(status);

  const unsigned char* start = (const unsigned char*)meta_graph->data;
  const Bytes whole = {start, start + meta_graph->length};
  const Bytes signature = Entry(whole, kSignaturesField, "serving_default");
  const TF_Output input = Find(graph, Entry(signature, kInputsField, NULL));
  const TF_Output output = Find(graph, Entry(signature, kOutputsField, NULL));

  int64_t dims[kMostAxes], per_example = 1;
  const int rank = TF_GraphGetTensorNumDims(graph, input, status);
  Require(rank >= 1 && rank <= kMostAxes, "the input must be a batch");
  TF_GraphGetTensorShape(graph, input, dims, rank, status);
  for (int axis = 1; axis < rank; ++axis) per_example *= dims[axis];
  Require(per_example > 0 && count % per_example == 0, "the numbers must be whole examples");
  dims[0] = count / per_example;
  TF_Tensor* request = TF_AllocateTensor(TF_FLOAT, dims, rank, count * sizeof(float));
  for (int i = 0; request && i < count; ++i)
    ((float*)TF_TensorData(request))[i] = strtof(argv[i + 2], NULL);

  TF_Tensor* answer;
  TF_SessionRun(session, NULL, &input, &request, 1, &output, &answer, 1, NULL, 0, NULL, status);
  Check(status);
  for (int i = 0; i < TF_TensorElementCount(answer); ++i)
    printf("%.6f\n", ((float*)TF_TensorData(answer))[i]);

  TF_DeleteTensor(answer);
  TF_DeleteTensor(request);
  TF_DeleteSession(session, status);
  TF_DeleteSessionOptions(options);
  TF_DeleteBuffer(meta_graph);
  TF_DeleteGraph(graph);
  TF_DeleteStatus(status);
  return 0;
}
