#include "tensorflow/c/basics/devices.h"

#include <memory>

#include "tensorflow/c/basics/messages.h"
#include "tensorflow/core/platform/fingerprint.h"
#include "tensorflow/core/platform/machine.h"
#include "tensorflow/core/platform/thread_pool.h"
#include "tensorflow/core/protobuf/config.upb.h"

namespace rillflow::c {
namespace {

constexpr int kMostCpus = 1024;

int CpuCount(const tensorflow_ConfigProto* config) {
  int32_t count = 1;
  tensorflow_ConfigProto_device_count_get(config, ToField("CPU"), &count);
  RF_REQUIRE(count >= 1 && count <= kMostCpus, "the number of CPU devices must be from 1 to ",
             kMostCpus, ", but is ", count);
  return count;
}

const TF_DeviceList::Entry& EntryAt(const TF_DeviceList* list, int index) {
  const auto& entries = Required(list, "the device list").entries;
  RF_REQUIRE(index >= 0 && index < entries.size(), "there is no device ", index, " in a list of ",
             entries.size());
  return entries[index];
}

}  // namespace

TF_DeviceList* NewDeviceList(const Context& context) {
  auto list = std::make_unique<TF_DeviceList>();
  for (const Device* device : context.devices()) {
    if (device->is_custom()) continue;
    const uint64_t incarnation =
        FingerprintCat64(reinterpret_cast<uintptr_t>(&context), Fingerprint64(device->name()));
    list->entries.push_back({device->name(), device->type(),
                             device->uses_host_memory() ? UsableMemory() : 0, incarnation | 1});
  }
  return list.release();
}

void CheckConfig(std::string_view config) {
  MessageArena arena;
  CpuCount(RF_PARSE(ConfigProto, config, arena));
}

void ApplyConfig(std::string_view config, Context& context) {
  MessageArena arena;
  const auto* proto = RF_PARSE(ConfigProto, config, arena);
  context.EnsureCpus(CpuCount(proto));
  context.soft_placement = tensorflow_ConfigProto_allow_soft_placement(proto);
  context.log_placement = tensorflow_ConfigProto_log_device_placement(proto);
  const int threads = tensorflow_ConfigProto_intra_op_parallelism_threads(proto);
  if (threads > 0) SetNumThreads(threads);
}

}  // namespace rillflow::c

using namespace rillflow::c;

TF_SessionOptions* TF_NewSessionOptions() { return new (std::nothrow) TF_SessionOptions; }

void TF_DeleteSessionOptions(TF_SessionOptions* options) { delete options; }

void TF_SetTarget(TF_SessionOptions* options, const char* target) {
  Guard(nullptr, [&] { options->target = target ? target : ""; });
}

void TF_SetConfig(TF_SessionOptions* options, const void* proto, size_t length, TF_Status* status) {
  Guard(status, [&] {
    CheckConfig(BytesOf(proto, length));
    Required(options, "the options").config = BytesOf(proto, length);
  });
}

void TF_SessionOptionsAllowModelIO(TF_SessionOptions* options, unsigned char allow) {
  options->allows_model_io = allow;
}

void TF_DeleteDeviceList(TF_DeviceList* list) { delete list; }

int TF_DeviceListCount(const TF_DeviceList* list) { return list ? list->entries.size() : 0; }

const char* TF_DeviceListName(const TF_DeviceList* list, int index, TF_Status* status) {
  return Guard(status, [&] { return EntryAt(list, index).name.c_str(); });
}

const char* TF_DeviceListType(const TF_DeviceList* list, int index, TF_Status* status) {
  return Guard(status, [&] { return EntryAt(list, index).type.c_str(); });
}

int64_t TF_DeviceListMemoryBytes(const TF_DeviceList* list, int index, TF_Status* status) {
  return Guard(status, -1, [&] { return EntryAt(list, index).memory_bytes; });
}

uint64_t TF_DeviceListIncarnation(const TF_DeviceList* list, int index, TF_Status* status) {
  return Guard(status, [&] { return EntryAt(list, index).incarnation; });
}
