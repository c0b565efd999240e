// The driver's devices, contexts, streams, events and graphs.
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <set>
#include <utility>

#include "tensorflow/core/cuda/stand_in/machine.h"

using namespace stand_in;

struct CUevent_st {
  CUstream stream = nullptr;
  size_t count = 0;
};

struct CUgraphExec_st {
  std::shared_ptr<CUgraph_st> graph;
};

namespace {

constexpr int kMostDevices = 8;

CUctx_st contexts[kMostDevices];
// Trivially destructible, since memory is freed while threads end.
thread_local CUcontext current[64];
thread_local int depth = 0;
auto& streams = *new std::set<CUstream>;

int NumDevices() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return visible && (!*visible || *visible == '-') ? 0 : Setting("STAND_IN_GPUS", 1);
}

template <typename T, typename Value>
CUresult Give(T* place, Value value) {
  *place = value;
  return CUDA_SUCCESS;
}

}  // namespace

int stand_in::CurrentDevice() { return depth > 0 ? current[depth - 1]->device : -1; }

CUresult cuGetErrorName(CUresult result, const char** name) {
  return Give(name, result == CUDA_ERROR_NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : "CUDA_ERROR");
}
CUresult cuGetErrorString(CUresult, const char** text) { return Give(text, "from the stand-in"); }
CUresult cuDriverGetVersion(int* version) {
  return Give(version, Setting("STAND_IN_DRIVER", 13000));
}
CUresult cuInit(unsigned) { return NumDevices() > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE; }
CUresult cuDeviceGetCount(int* count) { return Give(count, NumDevices()); }
CUresult cuDeviceCanAccessPeer(int* can, CUdevice a, CUdevice b) { return Give(can, a != b); }

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return ordinal < NumDevices() ? Give(device, ordinal) : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char* name, int length, CUdevice) {
  std::snprintf(name, length, "Stand-in");
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) {
  return Give(bytes, Setting("STAND_IN_MEBIBYTES", 512) << 20);
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  const int architecture = Setting("STAND_IN_ARCHITECTURE", 90);
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
    return Give(value, architecture / 10);
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
    return Give(value, architecture % 10);
  return attribute == CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED ? Give(value, 1)
                                                                 : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  contexts[device].device = device;
  return Give(context, &contexts[device]);
}

CUresult cuCtxPushCurrent(CUcontext context) {
  Require(depth < std::size(current), "contexts are popped");
  return Give(&current[depth++], context);
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return depth > 0 ? Give(context, current[--depth]) : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuCtxSynchronize() {
  const auto lock = Lock();
  for (CUstream stream : streams) {
    if (stream->device != CurrentDevice()) continue;
    if (const CUresult result = cuStreamSynchronize(stream)) return result;
  }
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  const auto lock = Lock();
  Require(flags == CU_STREAM_NON_BLOCKING, "no stream waits for the default one");
  if (CurrentDevice() < 0) return CUDA_ERROR_INVALID_CONTEXT;
  return Give(stream, *streams.insert(new CUstream_st{CurrentDevice()}).first);
}

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int) {
  return cuStreamCreate(stream, flags);
}

CUresult cuStreamDestroy(CUstream stream) {
  const auto lock = Lock();
  Require(!stream->capture && stream->queue.empty(), "only an idle stream is destroyed");
  streams.erase(stream);
  delete stream;
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  const auto lock = Lock();
  if (stream->capture) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  Count("waits");
  stream->Finish();
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned) { return Give(event, new CUevent_st); }

CUresult cuEventDestroy(CUevent event) {
  delete event;
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  const auto lock = Lock();
  if (stream->device != CurrentDevice() || stream->capture) return CUDA_ERROR_INVALID_HANDLE;
  return Give(event, CUevent_st{stream, stream->finished + stream->queue.size()});
}

CUresult cuEventSynchronize(CUevent event) {
  const auto lock = Lock();
  if (event->stream) event->stream->RunUntil(event->count);
  return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  const auto lock = Lock();
  if (stream->capture) return CUDA_ERROR_STREAM_CAPTURE_ISOLATION;
  Queue(stream, [then = *event]() mutable { cuEventSynchronize(&then); });
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  const auto lock = Lock();
  Require(mode == CU_STREAM_CAPTURE_MODE_RELAXED, "other calls are allowed during a capture");
  Count("captures");
  return stream->capture ? CUDA_ERROR_ILLEGAL_STATE : Give(&stream->capture, new CUgraph_st);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  const auto lock = Lock();
  return stream->capture ? Give(graph, std::exchange(stream->capture, nullptr))
                         : CUDA_ERROR_ILLEGAL_STATE;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* runnable, CUgraph graph, unsigned long long) {
  return Give(runnable, new CUgraphExec_st{std::make_shared<CUgraph_st>(*graph)});
}

CUresult cuGraphDestroy(CUgraph graph) {
  delete graph;
  return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec runnable) {
  delete runnable;
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec runnable, CUstream stream) {
  const auto lock = Lock();
  if (stream->capture) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  Count("replays");
  Queue(stream, [graph = runnable->graph] {
    for (const Work& work : graph->works) work();
  });
  return CUDA_SUCCESS;
}
