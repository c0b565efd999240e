// Graphs as TensorFlow 1 wrote them, the same inside a function, and what our writer makes of both.
#include <iterator>
#include <sstream>

#include "tensorflow/fuzzing/targets/graphs.h"

namespace rillflow::fuzzing {
namespace {

// A line is a node's name, its op, and its inputs and attributes. Each graph begins with kStart.
constexpr char kStart[] =
    "x Placeholder dtype=float32\np Placeholder dtype=bool\nk Const value=1\n";
constexpr const char* kGraphs[] = {
    R"(s Switch x p
       a Neg s:1
       q Switch p p
       t Switch a q:1
       r RandomUniform k2 dtype=float32 ^a
       k2 Shape a
       m Merge t t:1 T=float32
       b AddV2 m r
       c Merge s b T=float32
       d Merge s a T=float32
       u Switch d p
       g Mul u:1 a
       h Merge u g T=float32)",
    R"(e Enter x frame_name=outer
       q Enter p frame_name=outer is_constant=true
       m Merge e n T=float32
       c LoopCond q
       s Switch m c
       e2 Enter s:1 frame_name=inner
       q2 Enter q frame_name=inner is_constant=true
       m2 Merge e2 n2 T=float32
       c2 LoopCond q2
       s2 Switch m2 c2
       n2 NextIteration s2:1
       y2 Exit s2
       n NextIteration y2
       y Exit s)",
    R"(v VariableV2 dtype=float32
       read Identity v
       a Assign v x validate_shape=false T=float32
       s RefSwitch v p
       z Switch x p
       b AssignAdd s:1 z:1 T=float32
       m Merge z b T=float32
       i RefIdentity a
       u ScatterAdd i k x T=float32
       o ApplyMomentum v v x x x use_nesterov=true T=float32
       is IsVariableInitialized v
       y Mul read x ^o)",
    R"(a TensorArrayV3 k dtype=float32
       e Enter a:1 frame_name=loop
       q Enter p frame_name=loop is_constant=true
       j Enter k frame_name=loop is_constant=true
       m Merge e n T=float32
       c LoopCond q
       s Switch m c
       w TensorArrayWriteV3 a j x s:1
       n NextIteration w
       f Exit s
       size TensorArraySizeV3 a f
       y TensorArrayReadV3 a k f dtype=float32)",
    R"(t HashTable key_dtype=int32 value_dtype=float32 use_node_name_sharing=true
       f LookupTableFind t k x
       top TopK x k=3
       g Gather top top:1
       d MatrixDiag g T=float32
       name AsString k
       file ReadFile name
       y Concat k d x)",
};

constexpr char kOlderOps[] = R"(
    Enter Exit LoopCond Merge NextIteration Switch RefEnter RefExit RefIdentity RefMerge RefSwitch
    RefNextIteration Variable VariableV2 Assign AssignSub ScatterUpdate ApplyAdam ApplyAdaMax
    ApplyAdagrad ApplyAdagradV2 ApplyAdadelta ApplyRMSProp ApplyCenteredRMSProp ApplyGradientDescent
    ResourceApplyKerasMomentum TensorArrayV3 TensorArrayCloseV3 TensorArrayConcatV3 Inv PlaceholderV2
    TensorArrayGatherV3 TensorArrayScatterV3 TensorArraySplitV3 BatchNormWithGlobalNormalization
    Bincount DrawBoundingBoxes FusedPadConv2D FusedResizeAndPadConv2D MatrixDiagPart MatrixDiagV2
    NonMaxSuppression Reverse StatelessRandomGetAlg StatelessRandomGetKeyCounterAlg
    StatelessRandomUniform)";

std::vector<std::string> Words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

void AddNodes(const NodeList& list, const std::string& text) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::vector<std::string> words = Words(line);
    NodeProto* node = list.Add(words[0], words[1]);
    for (const std::string& word : std::span(words).subspan(2)) {
      const size_t sign = word.find('=');
      const std::string name = word.substr(0, sign), value = word.substr(sign + 1);
      if (sign == word.npos) {
        list.AddInput(node, word);
      } else if (name == "value") {
        list.SetAttr(node, name, Tensor::Int(std::stoi(value)));
        list.SetAttr(node, "dtype", DType::kInt32);
      } else if (name == "T" || name.ends_with("dtype")) {
        list.SetAttr(node, name, DTypeFromName(value));
      } else if (value == "true" || value == "false") {
        list.SetAttr(node, name, value == "true");
      } else {
        list.SetAttr(node, name, value[0] <= '9' ? AttrValue(std::stoi(value)) : value);
      }
    }
  }
}

std::string Serialized(const std::string& text) {
  MessageArena arena;
  const NodeList list = {arena, tensorflow_GraphDef_new(arena.get())};
  AddNodes(list, text);
  return SerializeMessage(list.graph, tensorflow__GraphDef_msg_init);
}

// The function "f" returns the last node, and is its own gradient.
std::string InFunction(const std::string& text) {
  MessageArena arena;
  NodeList list = {arena, nullptr, tensorflow_FunctionDef_new(arena.get())};
  AddNodes(list, text.substr(text.find('\n') + 1));
  const std::string result = Field(1, "y") + Field(2, NameOf(list.nodes().back()));
  const std::string is_float = "\x18\x01";
  const std::string signature =
      Field(1, "f") + Field(2, Field(1, "x") + is_float) + Field(3, Field(1, "y") + is_float);
  const std::string function = Field(1, signature) + Field(4, result) +
                               SerializeMessage(list.function, tensorflow__FunctionDef_msg_init);
  return Field(2, Field(1, function) + Field(3, Field(1, "f") + Field(2, "own"))) +
         Serialized(StrCat(kStart, "call f x\ny IdentityN call:y:0 _gradient_op_type=own"));
}

}  // namespace

std::span<const std::string> OlderOps() {
  static const std::vector<std::string> names = Words(kOlderOps);
  return names;
}

std::vector<std::string> GraphSeeds() {
  std::vector<std::string> seeds;
  for (const char* graph : kGraphs) {
    seeds.push_back(Serialized(StrCat(kStart, graph)));
    seeds.push_back(Reimport(seeds.back()));
    seeds.push_back(InFunction(StrCat(kStart, graph)));
  }
  return seeds;
}

}  // namespace rillflow::fuzzing
