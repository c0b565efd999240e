// TF_Graph and TF_Operation.
//
// They keep what a GraphDef says, so that it can be inspected, changed and written back as it was
// given. The part that is run or differentiated is read into a graph of the core (see reading.h).
#pragma once

#include <atomic>
#include <memory>

#include "tensorflow/c/basics/functions.h"
#include "tensorflow/c/c_api.h"

struct TF_Operation {
  struct Argument {
    std::string name;
    int count;
  };

  TF_Graph* graph;
  std::string name;
  std::string type;
  std::string device;
  // Serialized AttrValues.
  std::map<std::string, std::string, std::less<>> attrs;
  std::vector<TF_Output> inputs;
  std::vector<TF_Operation*> control_inputs;
  // As TF_Function's.
  std::optional<std::string> confined_to;

  // Complete fills in these. `record` is null for a call of a function.
  const rillflow::OpDef* record = nullptr;
  std::vector<Argument> input_arguments;
  std::vector<Argument> output_arguments;
  std::vector<rillflow::ValueInfo> outputs;
  // The functions that it calls.
  std::vector<std::string> callees;

  // Its place in the graph.
  int index = 0;
  // All that have or once had it as an input of either kind.
  std::vector<TF_Operation*> users;
};

// Sessions hold references too. Whoever uses a graph or its operations holds `mutex`.
struct TF_Graph final : rillflow::RefCounted {
  // Null if there is none.
  TF_Operation* Find(std::string_view name) const;
  // Whether an operation has this name, or one below it.
  bool IsTaken(const std::string& name) const;
  // `wanted`, or else the first of `wanted_1`, `wanted_2`, ... that is not taken.
  std::string UniqueName(const std::string& wanted) const;

  // These throw unless the argument is part of this graph.
  TF_Operation& Own(const TF_Operation* operation) const;
  rillflow::ValueInfo& Info(TF_Output output) const;

  // Takes an operation that is complete. Throws if its name is malformed or in use.
  TF_Operation& Add(TF_Operation operation);

  mutable std::recursive_mutex mutex;
  std::vector<std::unique_ptr<TF_Operation>> operations;
  std::map<std::string_view, TF_Operation*> by_name;
  rillflow::c::FunctionLibrary functions;
  // From the names of functions to those of their gradients.
  std::map<std::string, std::string> gradients;
  // From the types of custom gradients to the functions that a SavedModel gave for them.
  std::map<std::string, std::string> registered_gradients;
  // Counts changes to finished operations, which outdate what sessions have compiled.
  std::atomic<int64_t> changes = 0;
};

inline bool operator==(TF_Output a, TF_Output b) { return a.oper == b.oper && a.index == b.index; }
inline bool operator<(TF_Output a, TF_Output b) {
  return a.oper != b.oper ? std::less<>()(a.oper, b.oper) : a.index < b.index;
}
// As "add:0".
std::string ToString(TF_Output output);

namespace rillflow::c {

// Guard, with the graph checked and locked.
template <typename Body>
auto GuardGraph(const TF_Graph* graph, TF_Status* status, const Body& body) {
  return Guard(status, [&] {
    const std::lock_guard lock(Required(graph, "the graph").mutex);
    return body();
  });
}

// Takes back the operations and functions that were added in its scope, unless it is told to keep
// them.
class Transaction {
 public:
  explicit Transaction(TF_Graph& graph);
  Transaction(const Transaction&) = delete;
  ~Transaction();
  void Keep() { is_kept_ = true; }

 private:
  TF_Graph& graph_;
  const size_t operations_;
  const std::vector<std::string> functions_;
  bool is_kept_ = false;
};

// Checks an operation against its op or function, and adds the attributes that are implied or have
// defaults. Then it works out the outputs.
void Complete(TF_Operation& operation);
// Moves what Complete fills in from a revised copy to the operation.
void TakeCompletion(TF_Operation& operation, TF_Operation revised);

// The record of a public op, or that of an older one which is rewritten when it is read. Null if
// there is none.
const OpDef* FindRecord(std::string_view type);
const OpDef& GetRecord(std::string_view type);
// The older ones.
std::vector<const OpDef*> OlderRecords();
// Whether the op makes or changes a reference variable of TensorFlow 1.
bool UsesReference(const OpDef* record);

// A NodeDef without a name or inputs, for the caller to append them.
std::string SerializeSettings(const TF_Operation& operation);
// As a GraphDef names an input.
std::string InputText(TF_Output input);
inline constexpr int kNodeNameField = 1, kNodeInputField = 3, kNodeDeviceField = 4;

// Appends to a GraphDef the graph's version, and a library of these functions.
void AppendLibrary(std::string& graph_def, const TF_Graph& graph,
                   std::span<const std::shared_ptr<const TF_Function>> functions);
std::string SerializeVersions();

}  // namespace rillflow::c
