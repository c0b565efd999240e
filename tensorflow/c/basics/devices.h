// The devices of a session or an eager context.
#pragma once

#include "tensorflow/c/basics/status.h"
#include "tensorflow/c/tf_session.h"
#include "tensorflow/core/runtime/context.h"

struct TF_DeviceList {
  struct Entry {
    std::string name;
    std::string type;
    int64_t memory_bytes;
    uint64_t incarnation;
  };
  std::vector<Entry> entries;
};

struct TF_SessionOptions {
  std::string target;
  // A serialized ConfigProto that has passed CheckConfig.
  std::string config;
  bool allows_model_io = false;
};

namespace rillflow::c {

// Without the custom devices.
TF_DeviceList* NewDeviceList(const Context& context);

// Throws unless the bytes are a ConfigProto with sound values.
void CheckConfig(std::string_view config);
// Gives a new context the logical CPUs and the placement settings of a serialized ConfigProto.
void ApplyConfig(std::string_view config, Context& context);

}  // namespace rillflow::c
