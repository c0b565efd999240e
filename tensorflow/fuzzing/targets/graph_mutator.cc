// Changes that keep a GraphDef a graph: other ops, edges and attributes, and new nodes that fit the
// signatures of their ops.
#include <algorithm>

#include "tensorflow/fuzzing/targets/graphs.h"

namespace rillflow::fuzzing {
namespace {

constexpr int64_t kExtremes[] = {
    -1,        -2,       -5, 0, 7, 255, INT32_MAX, INT32_MIN, int64_t{1} << 32, int64_t{1} << 62,
    INT64_MAX, INT64_MIN};
constexpr DType kCommonTypes[] = {DType::kFloat32, DType::kInt32, DType::kInt64, DType::kString};
// What the rewriting of older ops reads, and the reader itself.
constexpr std::pair<const char*, AttrKind> kOtherAttrs[] = {{"T", AttrKind::kType},
                                                            {"dtype", AttrKind::kType},
                                                            {"shape", AttrKind::kShape},
                                                            {"element_shape", AttrKind::kShape},
                                                            {"k", AttrKind::kInt},
                                                            {"frame_name", AttrKind::kString},
                                                            {"mode", AttrKind::kString},
                                                            {"variance_epsilon", AttrKind::kFloat},
                                                            {"is_constant", AttrKind::kBool},
                                                            {"_output_shapes", AttrKind::kShape}};

class Editor {
 public:
  Editor(NodeList list, Mutator& mutator) : list_(list), mutator_(mutator) {}

  void AddNode() {
    static const std::vector<const OpDef*> ops = AllOps();
    if (mutator_.OneIn(4)) return AddOlderNode();
    const OpDef& op = *mutator_.Pick(ops);
    NodeProto* node = list_.Add(NewName(), op.name);
    length_ = 1 + mutator_.Below(3);
    usual_ = AnyShape();
    std::vector<DType> dtypes;
    for (const AttrDef& attr : op.attrs) {
      dtypes.push_back(AnyType(attr.allowed_types));
      const bool has_default = attr.default_value.kind() != AttrKind::kNone;
      if (attr.is_inferred && attr.kind == AttrKind::kInt) list_.SetAttr(node, attr.name, length_);
      if (attr.is_inferred || (has_default && !mutator_.OneIn(4))) continue;
      SetAttr(node, attr, dtypes.back());
    }
    for (const ArgDef& input : op.inputs) {
      const int attr = input.type_attr >= 0 ? input.type_attr : input.length_attr;
      for (int i = 0; i < (input.is_list() ? length_ : 1); ++i) {
        list_.AddInput(node,
                       AddSource(input.dtype == DType::kInvalid ? dtypes[attr] : input.dtype));
      }
    }
  }

  void ChangeNode() {
    NodeProto* node = mutator_.Pick(list_.nodes());
    size_t count;
    upb_StringView* inputs = tensorflow_NodeDef_mutable_input(node, &count);
    const OpDef* op = FindOp(OpOf(node));
    switch (mutator_.Below(8)) {
      case 0:
        return tensorflow_NodeDef_set_op(node, ToField(AnyOlderOp()));
      case 1:
        return list_.AddInput(node, mutator_.OneIn(2) ? AnyTensor() : StrCat("^", AnyName()));
      case 2:
        tensorflow_NodeDef_resize_input(node, mutator_.Below(count), list_.arena.get());
        return;
      case 3:
      case 4:
        if (count) inputs[mutator_.Below(count)] = CopyToField(AnyTensor(), list_.arena);
        return;
      case 5:
        if (OpOf(node) == "Const" || OpOf(node) == "Placeholder") return Redefine(node);
        if (count) inputs[mutator_.Below(count)] = CopyToField(AddTwin(node), list_.arena);
        return;
      default:
        if (!op || op->attrs.empty() || mutator_.OneIn(8)) return SetOtherAttr(node);
        const AttrDef& attr = op->attrs[mutator_.Below(op->attrs.size())];
        if (attr.name == "value") return Redefine(node);
        length_ = mutator_.Below(6);
        SetAttr(node, attr, AnyType(attr.allowed_types));
    }
  }

 private:
  std::string NewName() { return StrCat("n", mutator_.Below(100000)); }
  std::string_view AnyName() { return NameOf(mutator_.Pick(list_.nodes())); }
  std::string AnyTensor() { return StrCat(AnyName(), mutator_.OneIn(4) ? ":1" : ""); }
  std::string_view AnyOlderOp() {
    if (mutator_.OneIn(3)) return OpOf(mutator_.Pick(list_.nodes()));
    return OlderOps()[mutator_.Below(OlderOps().size())];
  }

  int64_t AnyNumber() { return mutator_.OneIn(6) ? mutator_.Pick(kExtremes) : mutator_.Below(4); }

  DType AnyType(DTypeSet allowed) {
    while (true) {
      const DType dtype = mutator_.OneIn(8) ? static_cast<DType>(mutator_.Below(kNumDTypes))
                                            : mutator_.Pick(kCommonTypes);
      if (allowed.contains(dtype)) return dtype;
    }
  }

  Shape AnyShape() {
    if (mutator_.OneIn(4)) return Shape::UnknownRank();
    Dims dims(mutator_.Below(6), 0);
    for (int64_t& size : dims) size = std::max(mutator_.OneIn(4) ? -1 : AnyNumber(), kUnknownDim);
    return dims;
  }

  Tensor AnyConstant(DType dtype) {
    Dims dims(mutator_.Below(3), 0);
    for (int64_t& size : dims) size = mutator_.Below(5);
    if (!kIndices.contains(dtype))
      return Tensor::Zeros(kObjects.contains(dtype) ? DType::kBool : dtype, dims);
    Dims numbers(Shape(dims).num_elements(), 0);
    for (int64_t& number : numbers)
      number = dtype == DType::kInt32 ? int32_t(AnyNumber()) : AnyNumber();
    return Tensor::Ints(numbers, dtype).Reshaped(dims);
  }

  AttrValue AnyItem(const AttrDef& attr, DType dtype) {
    static constexpr const char* kTexts[] = {"", "outer", "REFLECT", "ab,b->a", "%"};
    switch (attr.kind) {
      case AttrKind::kBool:
        return mutator_.OneIn(2);
      case AttrKind::kInt:
        return mutator_.OneIn(2) ? 1 : AnyNumber();
      case AttrKind::kFloat:
        return AnyNumber() / 2.0;
      case AttrKind::kType:
        return dtype;
      case AttrKind::kShape:
        return AnyShape();
      case AttrKind::kTensor:
        return AnyConstant(dtype);
      default:
        if (attr.allowed_strings.empty()) return mutator_.Pick(kTexts);
        return mutator_.Pick(attr.allowed_strings);
    }
  }

  void SetAttr(NodeProto* node, const AttrDef& attr, DType dtype) {
    if (attr.kind == AttrKind::kFunction) return SetFunction(node, attr);
    // Strides and windows have four or five.
    const bool is_long = attr.is_list && attr.kind == AttrKind::kInt && !mutator_.OneIn(3);
    std::vector<AttrValue> items(is_long ? 4 + mutator_.Below(2) : attr.is_list ? length_ : 1);
    for (AttrValue& item : items) item = AnyItem(attr, dtype);
    list_.SetAttr(node, attr.name, attr.is_list ? AttrValue::List(items) : items[0]);
  }

  void SetFunction(NodeProto* node, const AttrDef& attr) {
    const auto functions =
        Items(tensorflow_GraphDef_library(list_.graph), tensorflow_FunctionDefLibrary_function);
    const auto* signature =
        functions.empty() ? nullptr : tensorflow_FunctionDef_signature(mutator_.Pick(functions));
    if (!signature) return;
    const std::string named = Field(1, FromField(tensorflow_OpDef_name(signature)));
    const std::string bytes = attr.is_list ? Field(1, Field(9, named)) : Field(10, named);
    list_.SetAttr(node, attr.name,
                  tensorflow_AttrValue_parse(bytes.data(), bytes.size(), list_.arena.get()));
  }

  void SetOtherAttr(NodeProto* node) {
    const auto [name, kind] = mutator_.Pick(kOtherAttrs);
    SetAttr(node, {name, kind, name[0] == '_'}, AnyType(kAllDTypes));
  }

  void Define(NodeProto* node, DType dtype) {
    const bool is_constant =
        !kObjects.contains(dtype) && mutator_.OneIn(kIndices.contains(dtype) ? 2 : 6);
    tensorflow_NodeDef_set_op(node, ToField(is_constant ? "Const" : "Placeholder"));
    tensorflow_NodeDef_attr_clear(node);
    list_.SetAttr(node, "dtype", dtype);
    if (is_constant) return list_.SetAttr(node, "value", AnyConstant(dtype));
    list_.SetAttr(node, "shape", mutator_.OneIn(2) ? usual_ : AnyShape());
  }

  void Redefine(NodeProto* node) {
    const AttrProto* type = FindAttr(node, "dtype");
    const int number = type ? tensorflow_AttrValue_type(type) : 0;
    const bool is_known = number > 0 && number < kNumDTypes && kAllDTypes.contains(DType(number));
    Define(node, is_known ? DType(number) : DType::kFloat32);
  }

  std::string AddSource(DType dtype) {
    if (mutator_.OneIn(12)) return AnyTensor();
    const std::string name = NewName();
    Define(list_.Add(name, ""), dtype);
    return name;
  }

  // A copy of a node, which may take its input from there.
  std::string AddTwin(const NodeProto* node) {
    const std::string name = NewName();
    NodeProto* twin = list_.Add(name, OpOf(node));
    for (const auto input : Items(node, tensorflow_NodeDef_input))
      list_.AddInput(twin, FromField(input));
    ForEachAttr(node, [&](std::string_view attr, const AttrProto* value) {
      list_.SetAttr(twin, attr, value);
    });
    return name;
  }

  void AddOlderNode() {
    if (!list_.nodes().empty() && mutator_.OneIn(3))
      return void(AddTwin(mutator_.Pick(list_.nodes())));
    std::vector<std::string> inputs(1 + mutator_.Below(mutator_.OneIn(3) ? 10 : 2));
    for (std::string& input : inputs) {
      input = list_.nodes().empty() ? NewName() : AnyTensor();
    }
    NodeProto* node = list_.Add(NewName(), "");
    tensorflow_NodeDef_set_op(node, ToField(AnyOlderOp()));
    for (const std::string& input : inputs) list_.AddInput(node, input);
    list_.SetAttr(node, "T", DType::kFloat32);
    SetOtherAttr(node);
  }

  const NodeList list_;
  Mutator& mutator_;
  // What a new node's lists and inputs mostly agree on.
  int length_ = 1;
  Shape usual_;
};

}  // namespace

std::string MutateGraph(std::string_view serialized, Mutator& mutator) {
  MessageArena arena;
  NodeList list = {arena,
                   tensorflow_GraphDef_parse(serialized.data(), serialized.size(), arena.get())};
  if (!list.graph || mutator.OneIn(4)) return MutateMessage(serialized, mutator);
  const auto functions =
      Items(tensorflow_GraphDef_library(list.graph), tensorflow_FunctionDefLibrary_function);
  if (!functions.empty() && mutator.OneIn(2)) {
    list.function = const_cast<FunctionProto*>(mutator.Pick(functions));
  } else if (mutator.OneIn(6)) {
    tensorflow_GraphDef_clear_node(list.graph);
  }
  Editor editor(list, mutator);
  list.nodes().empty() || mutator.OneIn(5) ? editor.AddNode() : editor.ChangeNode();
  return SerializeMessage(list.graph, tensorflow__GraphDef_msg_init);
}

}  // namespace rillflow::fuzzing
