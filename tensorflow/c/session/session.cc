#include "tensorflow/c/session/session.h"

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "tensorflow/c/basics/messages.h"
#include "tensorflow/c/basics/tensor.h"
#include "tensorflow/c/graph/reading.h"
#include "tensorflow/c/session/step_stats.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/protobuf/config.upb.h"
#include "tensorflow/core/runtime/apply.h"
#include "tensorflow/core/runtime/executor.h"

using namespace rillflow;
using namespace rillflow::c;

namespace rillflow::c {

Tensor ToFeed(const TF_Tensor* tensor, TF_Output feed, DType dtype, bool is_kept) {
  Tensor value = ToTensor(tensor);
  RF_REQUIRE(value.dtype() == dtype, ::ToString(feed), " has dtype ", dtype, ", but is fed ",
             value);
  return is_kept && kPlainData.contains(dtype) ? value.Clone() : value;
}

void HandOver(std::span<Tensor> results, std::span<TF_Tensor*> places) {
  try {
    for (int i = 0; i < results.size(); ++i) {
      const bool is_shared = !results[i].is_unshared() && kPlainData.contains(results[i].dtype());
      places[i] = NewTensor(is_shared ? results[i].Clone() : results[i]);
    }
  } catch (...) {
    for (TF_Tensor*& place : places) delete std::exchange(place, nullptr);
    throw;
  }
}

std::span<TF_Tensor*> EmptyPlaces(TF_Tensor** places, int count) {
  const std::span<TF_Tensor*> all = ArrayOf(places, count, "places for outputs");
  std::ranges::fill(all, nullptr);
  return all;
}

}  // namespace rillflow::c

namespace {

std::string NewResourceSuffix() {
  static std::atomic<int64_t> sessions = 0;
  return StrCat("_session_", ++sessions);
}

int64_t TimeoutOf(std::string_view config) {
  MessageArena arena;
  return tensorflow_ConfigProto_operation_timeout_in_ms(RF_PARSE(ConfigProto, config, arena));
}

std::string KeyOf(const RunRequest& request) {
  std::string key;
  key.reserve(8 + 12 * (request.feeds.size() + request.fetches.size() + request.targets.size()));
  auto add = [&](auto part) { key.append(reinterpret_cast<const char*>(&part), sizeof part); };
  for (auto values : {request.feeds, request.fetches}) {
    add(static_cast<int>(values.size()));
    for (TF_Output value : values) add(value.oper), add(value.index);
  }
  std::ranges::for_each(request.targets, add);
  return key;
}

Reading Read(const TF_Graph& graph, const RunRequest& request, const std::string& suffix) {
  RF_REQUIRE(!request.fetches.empty() || !request.targets.empty(),
             "Must specify at least one target to fetch or execute.");
  std::set<TF_Output> feeds;
  for (TF_Output feed : request.feeds) {
    graph.Info(feed);
    RF_REQUIRE(feeds.insert(feed).second, ToString(feed), " is fed more than once");
  }
  for (TF_Output fetch : request.fetches) graph.Info(fetch);
  std::vector<TF_Operation*> targets;
  for (const TF_Operation* target : request.targets) targets.push_back(&graph.Own(target));
  return Reading(graph, request.fetches, targets,
                 [&](TF_Output value) { return feeds.contains(value); },
                 {.resource_suffix = suffix});
}

struct RunSettings {
  int64_t timeout_milliseconds = 0;
  bool wants_graph = false;
  bool wants_times = false;
};

RunSettings ParseRunOptions(const TF_Buffer* buffer) {
  if (!buffer) return {};
  MessageArena arena;
  const auto* options = RF_PARSE(RunOptions, BytesOf(buffer), arena);
  return {tensorflow_RunOptions_timeout_in_ms(options),
          tensorflow_RunOptions_output_partition_graphs(options),
          tensorflow_RunOptions_trace_level(options) != 0};
}

// Whether the name leaves the choice among this process's CPUs open.
bool IsAnyLocalCpu(std::string_view name) {
  for (std::string_view part : {"/job:localhost", "/replica:0", "/task:0"}) {
    if (name.starts_with(part)) name.remove_prefix(part.size());
  }
  return name.empty() || name == "/device:*" || name.ends_with("CPU:*") || name.ends_with("cpu:*");
}

}  // namespace

TF_Session::TF_Session(TF_Graph& graph, const TF_SessionOptions& options)
    : graph(Ref<TF_Graph>::Share(&graph)),
      resource_suffix_(NewResourceSuffix()),
      timeout_milliseconds_(TimeoutOf(options.config)) {
  if (!options.target.empty()) {
    Throw(Code::kUnimplemented, "a session runs in this process only, not at '", options.target,
          "'");
  }
  ApplyConfig(options.config, context);
}

TF_Session::~TF_Session() {
  Guard(nullptr, [&] { Close(); });
}

void TF_Session::Close() {
  const std::unique_lock lock(mutex);
  is_closed_ = true;
  cache_.clear();
  variables_.clear();
  kernel_states_.clear();
  partial_runs.clear();
  const Attrs attrs = {{"suffix", resource_suffix_}};
  KernelContext(GetOp("_ReleaseSharedResources"), attrs, {}).Run();
}

void TF_Session::CheckDevice(const TF_Operation& operation) const {
  RF_REQUIRE(context.soft_placement || IsAnyLocalCpu(operation.device) ||
                 context.FindDevice(operation.device),
             "Cannot assign a device for operation '", operation.name, "': the session has no ",
             operation.device, ", and allow_soft_placement is off");
}

Tensor TF_Session::VariableOf(const Node& node) {
  const OpContext attrs(*node.op, node.attrs);
  const std::string& name = attrs.attr("debug_name").as_string();
  Tensor& handle = variables_[{attrs.attr("container").as_string(), name}];
  if (!handle) {
    handle =
        Tensor::OfObject(DType::kResource, MakeRef<Variable>(name, node.outputs[0].contents[0]));
  }
  return handle;
}

CompiledRun TF_Session::CompileAnew(const RunRequest& request) {
  Reading reading = Read(*graph, request, resource_suffix_);
  for (const TF_Operation* operation : reading.operations) {
    CheckDevice(*operation);
    if (!context.log_placement) continue;
    const Device* device = context.FindDevice(operation->device);
    const std::string line = StrCat(operation->name, ": (", operation->type,
                                    "): ", (device ? *device : HostDevice()).name(), "\n");
    std::fputs(line.c_str(), stderr);
  }
  CompiledRun run;
  std::vector<Output> inputs, outputs;
  for (TF_Output feed : request.feeds) inputs.push_back(reading.Cut(feed).output());
  for (TF_Output fetch : request.fetches) outputs.push_back(reading.ValueOf(fetch).output());
  const Ref<Graph>& nodes = reading.tracer->graph();
  for (int i = 0; i < nodes->size(); ++i) {
    Node& node = nodes->node(i);
    if (node.op->name == "VarHandleOp") {
      inputs.push_back({&node, 0});
      run.variables.push_back(VariableOf(node));
    } else if (const AttrValue* state = node.attrs.Find(kStateAttr)) {
      node.attrs.Set(kStateAttr, kernel_states_.try_emplace(node.name, *state).first->second);
    }
    run.has_side_effects |= HasSideEffects(node);
  }
  for (const TF_Operation* target : request.targets) {
    const bool is_read = std::ranges::count(reading.operations, target);
    run.targets.push_back(is_read ? &reading.NodeOf(*target) : nullptr);
  }
  std::vector<Node*> targets = run.targets;
  std::erase(targets, nullptr);
  run.function = MakeRef<Function>("session", nodes, inputs, outputs, targets);
  return run;
}

std::shared_ptr<const CompiledRun> TF_Session::Compile(const RunRequest& request) {
  std::string key = KeyOf(request);
  if (const std::shared_lock lock(mutex); changes_ == graph->changes) {
    if (const auto found = cache_.find(key); found != cache_.end()) return found->second;
  }
  const std::lock_guard graph_lock(graph->mutex);
  const std::unique_lock lock(mutex);
  if (is_closed_) Throw(Code::kCancelled, "Session has been closed.");
  if (std::exchange(changes_, graph->changes) != graph->changes) cache_.clear();
  if (const auto found = cache_.find(key); found != cache_.end()) return found->second;
  auto compiled = std::make_shared<const CompiledRun>(CompileAnew(request));
  return cache_[std::move(key)] = std::move(compiled);
}

void TF_Session::Run(const RunRequest& request, TF_Tensor* const* feeds,
                     std::span<TF_Tensor*> fetches, const TF_Buffer* run_options,
                     TF_Buffer* run_metadata) {
  using Clock = std::chrono::steady_clock;
  RF_REQUIRE(!run_metadata || !run_metadata->data,
             "the buffer for the run's metadata must be empty");
  const RunSettings settings = ParseRunOptions(run_options);
  const int64_t timeout =
      settings.timeout_milliseconds > 0 ? settings.timeout_milliseconds : timeout_milliseconds_;
  const std::shared_ptr<const CompiledRun> run = Compile(request);
  const Clock::time_point start = timeout > 0 ? Clock::now() : Clock::time_point();
  SmallVector<Tensor, 4> fed, results(fetches.size());
  for (const TF_Tensor* feed : ArrayOf(feeds, request.feeds.size(), "input values")) {
    const DType dtype = run->function->inputs()[fed.size()].info().dtype;
    fed.push_back(ToFeed(feed, request.feeds[fed.size()], dtype, run->has_side_effects));
  }
  SmallVector<const Tensor*, 16> inputs;
  for (const Tensor& tensor : fed) inputs.push_back(&tensor);
  for (const Tensor& handle : run->variables) inputs.push_back(&handle);
  constexpr int kStepStatsField = 1, kPartitionGraphsField = 3;
  const auto compute = [&] { RunFunction(*run->function, inputs, results); };
  std::string metadata;
  if (run_metadata && settings.wants_times) {
    AppendField(metadata, kStepStatsField, TimeSteps(compute));
  } else {
    compute();
  }
  if (timeout > 0 && (Clock::now() - start) / std::chrono::milliseconds(1) >= timeout) {
    Throw(Code::kDeadlineExceeded, "the run took more than its ", timeout, " ms");
  }
  if (run_metadata && settings.wants_graph) {
    const std::lock_guard lock(graph->mutex);
    AppendField(metadata, kPartitionGraphsField,
                Read(*graph, request, resource_suffix_).serialized);
  }
  if (!metadata.empty()) FillBuffer(run_metadata, metadata);
  HandOver(results, fetches);
}

TF_Session* TF_NewSession(TF_Graph* graph, const TF_SessionOptions* options, TF_Status* status) {
  return GuardGraph(graph, status,
                    [&] { return new TF_Session(*graph, Required(options, "the options")); });
}

void TF_ExtendSession(TF_Session* session, TF_Status* status) {
  Guard(status, [&] {
    const std::lock_guard lock(Required(session, "the session").graph->mutex);
    for (const auto& operation : session->graph->operations) session->CheckDevice(*operation);
  });
}

void TF_CloseSession(TF_Session* session, TF_Status* status) {
  Guard(status, [&] { Required(session, "the session").Close(); });
}

void TF_DeleteSession(TF_Session* session, TF_Status* status) {
  Guard(status, [&] { delete session; });
}

void TF_SessionRun(TF_Session* session, const TF_Buffer* run_options, const TF_Output* inputs,
                   TF_Tensor* const* input_values, int num_inputs, const TF_Output* outputs,
                   TF_Tensor** output_values, int num_outputs, const TF_Operation* const* targets,
                   int num_targets, TF_Buffer* run_metadata, TF_Status* status) {
  Guard(status, [&] {
    const std::span<TF_Tensor*> places = EmptyPlaces(output_values, num_outputs);
    const RunRequest request = {ArrayOf(inputs, num_inputs, "inputs"),
                                ArrayOf(outputs, num_outputs, "outputs"),
                                ArrayOf(targets, num_targets, "targets")};
    Required(session, "the session").Run(request, input_values, places, run_options, run_metadata);
  });
}

TF_DeviceList* TF_SessionListDevices(TF_Session* session, TF_Status* status) {
  return Guard(status, [&] { return NewDeviceList(Required(session, "the session").context); });
}
