// A run in several calls, which applies its nodes one by one and remembers their results.
#include <algorithm>
#include <cstring>

#include "tensorflow/c/session/session.h"
#include "tensorflow/core/runtime/apply.h"
#include "tensorflow/core/runtime/tracer.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

template <typename Key>
std::vector<int> PlacesOf(const std::map<Key, int>& pending, std::span<const Key> keys,
                          std::string_view what) {
  std::vector<int> places;
  for (const Key& key : keys) {
    const auto found = pending.find(key);
    RF_REQUIRE(found != pending.end(), what, " ", places.size(),
               " was not named in the partial run's set-up, or has been used already");
    places.push_back(found->second);
  }
  return places;
}

// Applies the nodes that `wanted` need and that have not run yet.
void Advance(PartialRun& run, std::vector<const Node*> wanted) {
  const Function& function = *run.compiled->function;
  std::set<const Node*> needed;
  while (!wanted.empty()) {
    const Node* node = wanted.back();
    wanted.pop_back();
    if (!node || run.done.contains(node) || !needed.insert(node).second) continue;
    RF_REQUIRE(!std::ranges::count(function.inputs(), node, &Output::node),
               "the request needs an input that has not been fed yet");
    for (Output input : node->inputs) wanted.push_back(input.node);
    wanted.insert(wanted.end(), node->control_inputs.begin(), node->control_inputs.end());
  }
  const TraceScope eager(nullptr);
  for (const Node* node : function.nodes()) {
    if (!needed.contains(node)) continue;
    Values inputs;
    for (Output input : node->inputs) inputs.push_back(run.values.at(input.id()));
    const Values outputs = Apply(*node->op, inputs, node->attrs);
    for (int i = 0; i < outputs.size(); ++i) run.values[node->first_id + i] = outputs[i];
    run.done.insert(node);
  }
}

void Give(PartialRun& run, int place, Tensor tensor) {
  const Output input = run.compiled->function->inputs()[place];
  run.values[input.id()] = Value(std::move(tensor));
  run.done.insert(input.node);
}

void Continue(PartialRun& run, const RunRequest& request, TF_Tensor* const* feeds,
              std::span<TF_Tensor*> places) {
  const Function& function = *run.compiled->function;
  const std::vector<int> fed = PlacesOf(run.feeds, request.feeds, "input");
  const std::vector<int> fetched = PlacesOf(run.fetches, request.fetches, "output");
  std::vector<const Node*> wanted;
  for (int place : PlacesOf(run.targets, request.targets, "target")) {
    wanted.push_back(run.compiled->targets[place]);
  }
  for (int place : fetched) wanted.push_back(function.outputs()[place].node);
  for (int i = 0; const TF_Tensor* feed : ArrayOf(feeds, fed.size(), "input values")) {
    const DType dtype = function.inputs()[fed[i]].info().dtype;
    Give(run, fed[i], ToFeed(feed, request.feeds[i], dtype, /*is_kept=*/true));
    run.feeds.erase(request.feeds[i++]);
  }
  Advance(run, std::move(wanted));
  std::vector<Tensor> results;
  for (int place : fetched) {
    results.push_back(TensorOn(HostDevice(), run.values.at(function.outputs()[place].id())));
  }
  HandOver(results, places);
  for (TF_Output fetch : request.fetches) run.fetches.erase(fetch);
  for (const TF_Operation* target : request.targets) run.targets.erase(target);
}

}  // namespace

void TF_SessionPRunSetup(TF_Session* session, const TF_Output* inputs, int num_inputs,
                         const TF_Output* outputs, int num_outputs,
                         const TF_Operation* const* targets, int num_targets, const char** handle,
                         TF_Status* status) {
  Guard(status, [&] {
    static std::atomic<int64_t> count = 0;
    Required(handle, "the place for the handle") = nullptr;
    const auto run = std::make_shared<PartialRun>();
    run->compiled = Required(session, "the session")
                        .Compile({ArrayOf(inputs, num_inputs, "inputs"),
                                  ArrayOf(outputs, num_outputs, "outputs"),
                                  ArrayOf(targets, num_targets, "targets")});
    for (int i = 0; i < num_inputs; ++i) run->feeds[inputs[i]] = i;
    for (int i = 0; i < num_outputs; ++i) run->fetches[outputs[i]] = i;
    for (int i = 0; i < num_targets; ++i) run->targets[targets[i]] = i;
    for (int i = num_inputs; const Tensor& variable : run->compiled->variables)
      Give(*run, i++, variable);
    const std::string name = StrCat("partial_run_", ++count);
    const std::unique_lock lock(session->mutex);
    session->partial_runs[name] = run;
    *handle = std::strcpy(new char[name.size() + 1], name.c_str());
  });
}

void TF_SessionPRun(TF_Session* session, const char* handle, const TF_Output* inputs,
                    TF_Tensor* const* input_values, int num_inputs, const TF_Output* outputs,
                    TF_Tensor** output_values, int num_outputs, const TF_Operation* const* targets,
                    int num_targets, TF_Status* status) {
  Guard(status, [&] {
    const std::span<TF_Tensor*> places = EmptyPlaces(output_values, num_outputs);
    const std::string name(RequiredText(handle, "the handle"));
    std::unique_lock lock(Required(session, "the session").mutex);
    const auto found = session->partial_runs.find(name);
    RF_REQUIRE(found != session->partial_runs.end(), "the partial run '", name,
               "' is over, or was never set up");
    const std::shared_ptr<PartialRun> run = found->second;
    lock.unlock();
    const std::lock_guard turn(run->mutex);
    Continue(*run,
             {ArrayOf(inputs, num_inputs, "inputs"), ArrayOf(outputs, num_outputs, "outputs"),
              ArrayOf(targets, num_targets, "targets")},
             input_values, places);
    if (!run->fetches.empty() || !run->targets.empty()) return;
    lock.lock();
    session->partial_runs.erase(name);
  });
}

void TF_DeletePRunHandle(const char* handle) { delete[] handle; }
