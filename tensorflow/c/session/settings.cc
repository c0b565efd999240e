// Making the messages that configure sessions and runs.
#include "tensorflow/c/basics/devices.h"
#include "tensorflow/c/basics/messages.h"
#include "tensorflow/c/c_api_experimental.h"
#include "tensorflow/core/protobuf/config.upb.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

void SetJit(tensorflow_ConfigProto* config, bool enable, MessageArena& arena) {
  auto* graph = Allocated(tensorflow_ConfigProto_mutable_graph_options(config, arena.get()));
  tensorflow_OptimizerOptions_set_global_jit_level(
      Allocated(tensorflow_GraphOptions_mutable_optimizer_options(graph, arena.get())),
      enable ? tensorflow_OptimizerOptions_ON_1 : tensorflow_OptimizerOptions_OFF);
}

}  // namespace

TF_Buffer* TF_CreateConfig(unsigned char enable_xla_compilation,
                           unsigned char gpu_memory_allow_growth, unsigned int num_cpu_devices) {
  return Guard(nullptr, [&] {
    MessageArena arena;
    tensorflow_ConfigProto* config = Allocated(tensorflow_ConfigProto_new(arena.get()));
    SetJit(config, enable_xla_compilation, arena);
    tensorflow_GPUOptions_set_allow_growth(
        Allocated(tensorflow_ConfigProto_mutable_gpu_options(config, arena.get())),
        gpu_memory_allow_growth);
    Allocated(tensorflow_ConfigProto_device_count_set(config, ToField("CPU"), num_cpu_devices,
                                                      arena.get()));
    return NewBuffer(RF_SERIALIZE(ConfigProto, config));
  });
}

TF_Buffer* TF_CreateRunOptions(unsigned char enable_full_trace) {
  return Guard(nullptr, [&] {
    MessageArena arena;
    tensorflow_RunOptions* options = Allocated(tensorflow_RunOptions_new(arena.get()));
    if (enable_full_trace)
      tensorflow_RunOptions_set_trace_level(options, tensorflow_RunOptions_FULL_TRACE);
    return NewBuffer(RF_SERIALIZE(RunOptions, options));
  });
}

void TF_EnableXLACompilation(TF_SessionOptions* options, unsigned char enable) {
  Guard(nullptr, [&] {
    MessageArena arena;
    tensorflow_ConfigProto* config = RF_PARSE(ConfigProto, options->config, arena);
    SetJit(config, enable, arena);
    options->config = RF_SERIALIZE(ConfigProto, config);
  });
}
