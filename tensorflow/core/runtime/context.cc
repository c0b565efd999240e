#include "tensorflow/core/runtime/context.h"

#include <algorithm>
#include <cctype>

#include "tensorflow/core/runtime/gpus.h"
#include "tensorflow/core/runtime/host_language.h"

namespace rillflow {
namespace {

// "cpu:1" for every spelling of that local device.
std::string ShortName(std::string_view name) {
  for (std::string_view prefix : {"/job:localhost", "/replica:0", "/task:0", "/", "device:"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  std::string lower(name);
  for (char& letter : lower) letter = std::tolower(static_cast<unsigned char>(letter));
  return name.find(':') == name.npos ? lower + ":0" : lower;
}

}  // namespace

HostLanguage host_language;

Device& HostDevice() {
  static Device& host = *new Device("CPU", 0);
  return host;
}

Context::Context() = default;
Context::~Context() = default;

Context& Context::Default() {
  static Context& context = *new Context;
  return context;
}

std::vector<Device*> Context::devices() const {
  const std::vector<Accelerator*>& gpus = Gpus();
  std::lock_guard lock(mutex_);
  std::vector<Device*> all = {&HostDevice()};
  for (const auto& device : added_) all.push_back(device.get());
  all.insert(all.end(), gpus.begin(), gpus.end());
  return all;
}

Device* Context::FindDevice(std::string_view name) const {
  const std::string wanted = ShortName(name);
  const auto is_wanted = [&](const auto& device) { return ShortName(device->name()) == wanted; };
  if (is_wanted(&HostDevice())) return &HostDevice();
  // Asking for anything else leaves the GPUs to be configured.
  if (wanted.starts_with("gpu:")) {
    const auto found = std::ranges::find_if(Gpus(), is_wanted);
    if (found != Gpus().end()) return *found;
  }
  std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(added_, is_wanted);
  return found == added_.end() ? nullptr : found->get();
}

Device& Context::AddDevice(std::unique_ptr<Device> device) {
  if (FindDevice(device->name())) {
    Throw(Code::kAlreadyExists, "there is already a device ", device->name());
  }
  std::lock_guard lock(mutex_);
  return *added_.emplace_back(std::move(device));
}

void Context::EnsureCpus(int count) {
  for (int i = 1; i < count; ++i) {
    if (!FindDevice(StrCat("CPU:", i))) AddDevice(std::make_unique<Device>("CPU", i));
  }
}

ThreadState& ThreadState::Get() {
  static thread_local ThreadState state;
  return state;
}

}  // namespace rillflow
