// What a MetaGraphDef says of the nodes of its graph.
#pragma once

#include <map>

#include "tensorflow/c/basics/messages.h"
#include "tensorflow/core/protobuf/meta_graph.upb.h"

namespace rillflow::c {

using MetaGraph = tensorflow_MetaGraphDef;
// Of tensors or operations. They lie in the message.
using Names = std::vector<std::string_view>;

// The inputs and outputs of all its signatures.
Names SignatureTensors(const MetaGraph* meta_graph);
// What to run once the variables are restored.
Names Initializers(const MetaGraph* meta_graph);
// From the tensors that take the assets' paths to the files' names.
std::map<std::string, std::string> Assets(const MetaGraph* meta_graph);
bool HasVariables(const MetaGraph* meta_graph);

// Keeps only the nodes that `needed` depend on. The graph may have cycles.
void Prune(GraphProto* graph, Names needed, MessageArena& arena);

}  // namespace rillflow::c
