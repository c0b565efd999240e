// Turning graphs and functions into a GraphDef that TensorFlow reads too.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tensorflow/core/formats/graphs/graph_reader.h"

namespace rillflow {

// The GraphDef version of the API level.
inline constexpr int kGraphVersion = 2474;

struct WritingOptions {
  // Leaves out attributes that have their defaults, which older readers may not know.
  bool strips_defaults = false;
  // Notes on each node the shapes of its outputs.
  bool adds_shapes = false;
  // Traces custom gradients into functions of the library.
  bool saves_gradients = false;
};

// A gradient function of the library, as GraphReader::BindGradient takes it.
struct WrittenGradient {
  std::string name;
  Ref<Function> function;
  std::vector<int> parts;
  std::vector<GradientCapture> captures;
};

// A private op is written as a call of its expansion. Control inputs make explicit the order that
// stateful ops keep in a function.
class GraphWriter {
 public:
  explicit GraphWriter(WritingOptions options);
  ~GraphWriter();

  // Adds it to the library, after all that it calls, and returns its name there.
  std::string AddFunction(const Ref<Function>& function);
  // Adds the nodes from `begin` up to `end` as the GraphDef's own. With `keeps_order`, their
  // stateful ones run as in a function.
  void AddNodes(const Ref<Graph>& graph, int begin, int end, bool keeps_order);

  const std::vector<WrittenGradient>& gradients() const;
  std::string Serialize() const;

 private:
  class Draft;
  std::unique_ptr<Draft> draft_;
};

// `serialized` is a FunctionDef with only attributes, which are written with the function.
void SetFunctionAttrs(const Function& function, std::string serialized);

// The attributes that follow from inputs of these dtypes, added to `given`.
Attrs WithInferredAttrs(const OpDef& op, const Attrs& given, std::span<const DType> dtypes);

// The op's signature as an OpDef.
std::string SerializeOpDef(const OpDef& op);

}  // namespace rillflow
