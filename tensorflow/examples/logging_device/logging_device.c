#include "tensorflow/examples/logging_device/logging_device.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const char* inner_name;
  bool is_strict;
  FILE* log;
  char name[];
} Device;

static bool Failed(const TF_Status* status) { return TF_GetCode(status) != TF_OK; }

// The data of one of our handles is a handle of the inner device.

static int NumDims(void* data, TF_Status* status) { return TFE_TensorHandleNumDims(data, status); }

static int64_t Dim(void* data, int axis, TF_Status* status) {
  return TFE_TensorHandleDim(data, axis, status);
}

static void Deallocate(void* data) { TFE_DeleteTensorHandle(data); }

static TF_Buffer* Summarize(void* data, TF_Status* status) {
  char text[128];
  const char* inner_name = TFE_TensorHandleDeviceName(data, status);
  const long long count = TFE_TensorHandleNumElements(data, status);
  if (Failed(status)) return NULL;
  snprintf(text, sizeof text, "%lld logged elements on %s", count, inner_name);
  return TF_NewBufferFromString(text, strlen(text));
}

// Takes over `inner`.
static TFE_TensorHandle* Wrap(TFE_Context* context, const Device* device, TFE_TensorHandle* inner,
                              TF_Status* status) {
  const TFE_CustomDeviceTensorHandle methods = {TFE_CUSTOM_DEVICE_VERSION, NumDims, Dim, Deallocate,
                                                Summarize};
  return TFE_NewCustomDeviceTensorHandle(context, device->name, TFE_TensorHandleDataType(inner),
                                         inner, methods, status);
}

static TFE_TensorHandle* Unwrap(const Device* device, TFE_TensorHandle* handle, TF_Status* status) {
  const bool is_ours = strcmp(TFE_TensorHandleDeviceName(handle, status), device->name) == 0;
  return is_ours ? TFE_TensorHandleDevicePointer(handle, status) : handle;
}

static TFE_TensorHandle* CopyIn(TFE_Context* context, TFE_TensorHandle* handle, TF_Status* status,
                                void* info) {
  const Device* device = info;
  fputs("copy in\n", device->log);
  TFE_TensorHandle* inner = TFE_TensorHandleCopyToDevice(Unwrap(device, handle, status), context,
                                                         device->inner_name, status);
  return Failed(status) ? NULL : Wrap(context, device, inner, status);
}

static TFE_TensorHandle* CopyOut(TFE_Context* context, TFE_TensorHandle* handle, const char* target,
                                 TF_Status* status, void* info) {
  const Device* device = info;
  fputs("copy out\n", device->log);
  return TFE_TensorHandleCopyToDevice(Unwrap(device, handle, status), context, target, status);
}

static void Execute(const TFE_Op* op, int* count, TFE_TensorHandle** outputs, TF_Status* status,
                    void* info) {
  const Device* device = info;
  if (device->is_strict && *TFE_OpGetDevice(op, status) == '\0') {
    TF_SetStatus(status, TF_INVALID_ARGUMENT, "Ops must be placed on this device explicitly.");
    return;
  }
  TFE_Context* context = TFE_OpGetContext(op, status);
  const char* name = TFE_OpGetName(op, status);
  const int num_inputs = TFE_OpGetFlatInputCount(op, status);
  fprintf(device->log, "%s\n", name);

  TFE_Op* inner = TFE_NewOp(context, name, status);
  if (Failed(status)) return;
  TFE_OpAddAttrs(inner, TFE_OpGetAttrs(op));
  TFE_OpSetDevice(inner, device->inner_name, status);
  for (int i = 0; i < num_inputs && !Failed(status); ++i) {
    TFE_OpAddInput(inner, Unwrap(device, TFE_OpGetFlatInput(op, i, status), status), status);
  }
  if (!Failed(status)) TFE_Execute(inner, outputs, count, status);
  TFE_DeleteOp(inner);
  for (int i = 0; i < *count && !Failed(status); ++i) {
    outputs[i] = Wrap(context, device, outputs[i], status);
  }
}

static void Delete(void* info) {
  fputs("deleted\n", ((Device*)info)->log);
  free(info);
}

void RegisterLoggingDevice(TFE_Context* context, const char* name, const char* inner_name,
                           bool is_strict, FILE* log, TF_Status* status) {
  Device* device = malloc(sizeof(Device) + strlen(name) + 1);
  if (!device) {
    TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "There is no memory for the device.");
    return;
  }
  device->inner_name = inner_name;
  device->is_strict = is_strict;
  device->log = log;
  strcpy(device->name, name);
  const TFE_CustomDevice functions = {.version = TFE_CUSTOM_DEVICE_VERSION,
                                      .copy_tensor_to_device = CopyIn,
                                      .copy_tensor_from_device = CopyOut,
                                      .execute = Execute,
                                      .delete_device = Delete};
  TFE_RegisterCustomDevice(context, functions, name, device, status);
}
