#include "tensorflow/core/ops/parallel/rendezvous.h"

#include <condition_variable>
#include <map>
#include <memory>

#include "tensorflow/core/runtime/host_language.h"
#include "tensorflow/core/runtime/thread_options.h"

namespace rillflow {
namespace {

using Clock = std::chrono::steady_clock;
using Key = std::tuple<const Context*, int64_t, int64_t>;

struct Instance {
  bool is_over() const { return failure || std::ssize(offers) == meeting.group_size; }

  Meeting meeting;
  std::map<std::pair<std::string, int>, Tensor> offers;
  std::optional<Error> failure;
};

struct Instances {
  std::mutex mutex;
  std::condition_variable change;
  std::map<Key, std::shared_ptr<Instance>> open;
};

void Join(Instance& instance, const Meeting& meeting, const Device& device, Tensor offer) {
  const Meeting& first = instance.meeting;
  RF_REQUIRE(first.group_size == meeting.group_size && first.purpose == meeting.purpose,
             "the participants of instance ", meeting.instance_key, " disagree: one asks for ",
             first.purpose, " among ", first.group_size, ", and another for ", meeting.purpose,
             " among ", meeting.group_size);
  const bool is_new =
      instance.offers.emplace(std::pair(device.type(), device.index()), offer).second;
  RF_REQUIRE(is_new, device.name(), " joined instance ", meeting.instance_key,
             " twice. Each participant needs a device of its own");
}

void RequirePatience(const Meeting& meeting, Clock::time_point start) {
  RequireNotCancelled();
  if (host_language.check_interrupt) host_language.check_interrupt();
  const double waited = std::chrono::duration<double>(Clock::now() - start).count();
  if (meeting.timeout_seconds > 0 && waited > meeting.timeout_seconds) {
    Throw(Code::kDeadlineExceeded, "not all ", meeting.group_size, " participants of instance ",
          meeting.instance_key, " came within ", meeting.timeout_seconds, " seconds");
  }
}

}  // namespace

std::vector<Tensor> Meet(const Meeting& meeting, Tensor offer) {
  static Instances& all = *new Instances;
  RF_REQUIRE(meeting.group_size > 0, "group_size must be positive, but is ", meeting.group_size);
  if (meeting.group_size == 1) return {offer};
  const ThreadState& thread = ThreadState::Get();
  const Key key = {thread.context, meeting.group_key, meeting.instance_key};
  const Clock::time_point start = Clock::now();
  std::shared_ptr<Instance> instance;
  const BlockingRegion region;
  std::unique_lock lock(all.mutex);
  std::shared_ptr<Instance>& slot = all.open[key];
  if (!slot) slot = std::make_shared<Instance>(meeting);
  instance = slot;
  const auto close = [&] {
    all.open.erase(key);
    all.change.notify_all();
  };
  try {
    Join(*instance, meeting, thread.device ? *thread.device : HostDevice(), std::move(offer));
    if (instance->is_over()) close();
    const auto is_over = [&] { return instance->is_over(); };
    while (!all.change.wait_for(lock, std::chrono::milliseconds(20), is_over)) {
      lock.unlock();
      RequirePatience(meeting, start);
      lock.lock();
    }
  } catch (const std::exception& exception) {
    const auto* error = dynamic_cast<const Error*>(&exception);
    if (!lock) lock.lock();
    if (!instance->is_over()) {
      instance->failure = error ? *error : Error(Code::kCancelled, "a participant was stopped");
      close();
    }
    throw;
  }
  if (instance->failure) throw *instance->failure;
  std::vector<Tensor> offers;
  for (const auto& [device, tensor] : instance->offers) offers.push_back(tensor);
  return offers;
}

}  // namespace rillflow
