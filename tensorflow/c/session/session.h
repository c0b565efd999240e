// TF_Session, and the compiled form of one kind of run.
#pragma once

#include <shared_mutex>
#include <unordered_map>

#include "tensorflow/c/basics/devices.h"
#include "tensorflow/c/graph/graph.h"

namespace rillflow::c {

struct RunRequest {
  std::span<const TF_Output> feeds;
  std::span<const TF_Output> fetches;
  std::span<const TF_Operation* const> targets;
};

struct CompiledRun {
  // From the feeds and then `variables`, to the fetches.
  Ref<Function> function;
  std::vector<Tensor> variables;
  // For each target, its node, or null if it is fed.
  std::vector<Node*> targets;
  bool has_side_effects = false;
};

// A run that takes several calls.
struct PartialRun {
  std::mutex mutex;
  std::shared_ptr<const CompiledRun> compiled;
  // What is still to come, with its place in the request.
  std::map<TF_Output, int> feeds, fetches;
  std::map<const TF_Operation*, int> targets;
  std::unordered_map<ValueId, Value> values;
  std::set<const Node*> done;
};

// The caller's tensor, checked against what it stands for. If `is_kept`, the caller may write to
// its own afterwards.
Tensor ToFeed(const TF_Tensor* tensor, TF_Output feed, DType dtype, bool is_kept);
// Hands over all or none. Each has memory of its own.
void HandOver(std::span<Tensor> results, std::span<TF_Tensor*> places);
// Checks the caller's array, and nulls it.
std::span<TF_Tensor*> EmptyPlaces(TF_Tensor** places, int count);

}  // namespace rillflow::c

struct TF_Session {
  TF_Session(TF_Graph& graph, const TF_SessionOptions& options);
  ~TF_Session();

  // From the cache, if the same request came before. Throws if the session is closed.
  std::shared_ptr<const rillflow::c::CompiledRun> Compile(const rillflow::c::RunRequest& request);
  // `run_options` and `run_metadata` may be null.
  void Run(const rillflow::c::RunRequest& request, TF_Tensor* const* feeds,
           std::span<TF_Tensor*> fetches, const TF_Buffer* run_options, TF_Buffer* run_metadata);
  // Throws unless the session has the device that the operation asks for, or may use another.
  void CheckDevice(const TF_Operation& operation) const;
  void Close();

  const rillflow::Ref<TF_Graph> graph;
  rillflow::Context context;

  // Guards the members below. Taken after the graph's.
  std::shared_mutex mutex;
  std::map<std::string, std::shared_ptr<rillflow::c::PartialRun>> partial_runs;

 private:
  rillflow::c::CompiledRun CompileAnew(const rillflow::c::RunRequest& request);
  rillflow::Tensor VariableOf(const rillflow::Node& node);

  const std::string resource_suffix_;
  const int64_t timeout_milliseconds_;
  bool is_closed_ = false;
  // The graph's count of changes when the cache was last emptied.
  int64_t changes_ = 0;
  std::unordered_map<std::string, std::shared_ptr<const rillflow::c::CompiledRun>> cache_;
  // By container and name.
  std::map<std::pair<std::string, std::string>, rillflow::Tensor> variables_;
  // By the node's name, so that every kind of run draws from one stream of random numbers.
  std::map<std::string, rillflow::AttrValue> kernel_states_;
};
