// Turning a GraphDef into graphs and functions.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {

struct ReadingOptions {
  // If given, the ops may read this folder and do no other I/O.
  std::optional<std::string> confined_to;
  // Appended to the names under which tables and the like are shared.
  std::string resource_suffix;
};

// A value that a saved gradient function takes after the gradients of its node's outputs: `value`,
// or else a tensor, such as "Exp:0", of a function of the library.
struct GradientCapture {
  Value value;
  std::string function;
  std::string tensor;
};

// A function is read when it is first asked for, so one that nobody calls needs none of its ops.
// All that a request needs is checked first, and one not-found error lists the ops that are
// missing. Safe to use from several threads.
class GraphReader {
 public:
  // Throws if the bytes are no GraphDef.
  GraphReader(std::string serialized, ReadingOptions options);
  ~GraphReader();

  // `last_inputs` are values that calls will end with. They tell what its handles hold, which older
  // files leave out.
  Ref<Function> ReadFunction(std::string_view name, ValueSpan last_inputs = {});

  // Adds to the current trace the nodes that `targets` need, or with none all nodes, and returns
  // them by their saved names. `replacements` stand in for tensors, named as "add:0".
  std::map<std::string, Node*> ReadNodes(const std::string& prefix,
                                         const std::map<std::string, Value>& replacements = {},
                                         const std::vector<std::string>& targets = {});

  // Makes a gradient function of the library usable by the functions that are read from now on.
  // `parts` says for each input of the node how many results its gradient has: none, one, or two
  // or three for rows with their indices.
  void BindGradient(const std::string& function, std::vector<int> parts,
                    std::vector<GradientCapture> captures);

 private:
  class Library;
  std::unique_ptr<Library> library_;
};

}  // namespace rillflow
