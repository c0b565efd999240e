// Reverse-mode differentiation: the one backward walk, over a tape or over a graph.
#pragma once

#include <deque>
#include <unordered_set>
#include <vector>

#include "tensorflow/core/runtime/context.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {

// Used by one thread at a time.
class Tape : public Recorder {
 public:
  explicit Tape(bool is_persistent = false, bool watches_trainable = false);
  ~Tape() override;

  // A tape of every path in a graph from `sources`, less those through `stops`.
  static Ref<Tape> OfGraph(const Ref<Graph>& graph, ValueSpan sources, ValueSpan stops = {});

  void Watch(const Value& value);
  bool IsWatching(const Value& value) const { return watched_.contains(value.id()); }
  // The resources that are watched, in the order in which that began.
  const std::vector<Value>& watched_resources() const { return resources_; }

  bool Wants(ValueSpan inputs) override;
  void Record(const OpDef& op, const Attrs& attrs, ValueSpan inputs, ValueSpan outputs) override;

  // The gradient of the sum of `targets` with respect to each source, absent where there is no
  // path. `seeds` is empty or has an entry per target, where absent means ones. A tape that is not
  // persistent frees what it saved as it goes, and is empty afterwards.
  std::vector<Gradient> Differentiate(ValueSpan targets, std::span<const Gradient> seeds,
                                      ValueSpan sources);

 private:
  const bool is_persistent_;
  const bool watches_trainable_;
  std::unordered_set<ValueId> watched_;
  std::vector<Value> resources_;
  // A persistent tape may record its own backward pass, so entries must not move.
  std::deque<RecordedOp> ops_;
};

}  // namespace rillflow
