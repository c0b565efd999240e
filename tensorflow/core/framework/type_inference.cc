// Checks a use of an op against its signature, and finds the dtypes of its outputs.
#include <algorithm>

#include "tensorflow/core/framework/op.h"

namespace rillflow {
namespace {

constexpr int64_t kMostOutputs = 1 << 20;

void CheckAttrItem(const AttrDef& attr, const AttrValue& value) {
  RF_REQUIRE(value.kind() == attr.kind ||
                 (attr.kind == AttrKind::kFloat && value.kind() == AttrKind::kInt),
             "the attribute ", attr.name, " must be of kind ", attr.kind, ", but is ", value);
  RF_REQUIRE(
      attr.allowed_strings.empty() || std::ranges::count(attr.allowed_strings, value.as_string()),
      attr.name, " must be one of ", StrJoin(attr.allowed_strings), ", but is ", value);
}

class Binder {
 public:
  explicit Binder(const ShapeContext& context) : context_(context), op_(context.op()) {}

  void BindAttrs() {
    uint32_t given = 0;
    for (const auto& [name, value] : context_.attrs()) {
      if (name.starts_with('_')) continue;
      const int index = op_.FindAttr(name);
      RF_REQUIRE(index >= 0, "there is no attribute ", name);
      const AttrDef& attr = op_.attrs[index];
      given |= 1u << index;
      if (attr.is_list) {
        for (const AttrValue& item : value.as_list()) CheckAttrItem(attr, item);
        continue;
      }
      CheckAttrItem(attr, value);
      if (attr.kind == AttrKind::kType) Bind(index, value.as_type(), attr.name);
    }
    for (int i = 0; const AttrDef& attr : op_.attrs) {
      RF_REQUIRE(
          given >> i++ & 1 || attr.is_inferred || attr.default_value.kind() != AttrKind::kNone,
          "the attribute ", attr.name, " is required");
    }
  }

  void BindInputs() {
    if (!op_.has_input_lists) {
      RF_REQUIRE(context_.num_inputs() == op_.inputs.size(), "expected ", op_.inputs.size(),
                 " inputs, but got ", context_.num_inputs());
      for (int i = 0; const ArgDef& input : op_.inputs) BindInput(input, context_.dtype(i++));
      return;
    }
    counts_ = op_.InputCounts(context_.attrs(), context_.num_inputs());
    for (int argument = 0, next = 0; argument < counts_.size(); ++argument) {
      const ArgDef& input = op_.inputs[argument];
      if (input.type_attr >= 0 || input.dtype != DType::kInvalid) {
        for (int i = 0; i < counts_[argument]; ++i) BindInput(input, context_.dtype(next++));
        continue;
      }
      const AttrDef& attr = op_.attrs[input.length_attr];
      const AttrValue* given = context_.attrs().Find(attr.name);
      for (int i = 0; i < counts_[argument]; ++i, ++next) {
        RequireAllowed(attr, context_.dtype(next), input.name);
        if (given) RequireDType(input.name, context_.dtype(next), given->as_list()[i].as_type());
      }
    }
  }

  void AppendOutputs(const ArgDef& output, SmallVector<TensorType, 1>& types) {
    if (!output.is_list()) return types.push_back({DTypeOf(output)});
    const AttrDef& attr = op_.attrs[output.length_attr];
    int first = 0, argument = 0;
    for (; argument < counts_.size(); first += counts_[argument++]) {
      if (op_.inputs[argument].length_attr == output.length_attr) break;
    }
    const bool follows_input = argument < counts_.size();
    if (!attr.is_list) {
      const int64_t count = follows_input ? counts_[argument] : context_.attr(attr.name).as_int();
      RF_REQUIRE(count >= 0 && count <= kMostOutputs, attr.name, " must be from 0 to ",
                 kMostOutputs, ", but is ", count);
      if (count > 0) types.resize(types.size() + count, TensorType{DTypeOf(output)});
    } else if (follows_input) {
      for (int i = 0; i < counts_[argument]; ++i) types.push_back({context_.dtype(first + i)});
    } else {
      for (const AttrValue& type : context_.attr(attr.name).as_list()) {
        RequireAllowed(attr, type.as_type(), attr.name);
        types.push_back({type.as_type()});
      }
    }
  }

 private:
  template <typename... Args>
  [[noreturn]] void Fail(const Args&... message) const {
    Throw(context_.is_tracing() ? Mistake::kType : Mistake::kNone, message...);
  }

  void RequireAllowed(const AttrDef& attr, DType dtype, std::string_view what) const {
    if (!attr.allowed_types.contains(dtype)) [[unlikely]] {
      Fail(what, " has dtype ", dtype, ", but must be one of ", attr.allowed_types);
    }
  }

  void RequireDType(std::string_view what, DType dtype, DType wanted) const {
    if (dtype != wanted) [[unlikely]]
      Fail(what, " has dtype ", dtype, ", but must be ", wanted);
  }

  void Bind(int attr, DType dtype, std::string_view what) {
    if (bound_[attr] == dtype) return;
    if (bound_[attr] != DType::kInvalid) [[unlikely]] {
      const std::string_view first = FirstBinder(attr);
      Fail(first == what ? "an item of " : "", what, " has dtype ", dtype, ", but must match ",
           first == what ? "the first" : first, ", which is ", bound_[attr],
           " (tf.cast converts between dtypes)");
    }
    RequireAllowed(op_.attrs[attr], dtype, what);
    bound_[attr] = dtype;
  }

  std::string_view FirstBinder(int attr) const {
    if (context_.attrs().Find(op_.attrs[attr].name)) return op_.attrs[attr].name;
    return std::ranges::find(op_.inputs, attr, &ArgDef::type_attr)->name;
  }

  void BindInput(const ArgDef& input, DType dtype) {
    if (input.type_attr >= 0) return Bind(input.type_attr, dtype, input.name);
    RequireDType(input.name, dtype, input.dtype);
  }

  DType DTypeOf(const ArgDef& output) const {
    if (output.type_attr < 0) return output.dtype;
    if (bound_[output.type_attr] != DType::kInvalid) return bound_[output.type_attr];
    const AttrDef& attr = op_.attrs[output.type_attr];
    RF_REQUIRE(attr.default_value.kind() != AttrKind::kNone, "it needs at least one input");
    return attr.default_value.as_type();
  }

  const ShapeContext& context_;
  const OpDef& op_;
  DType bound_[Signature::kMostAttrs] = {};
  Dims counts_;
};

}  // namespace

void ShapeContext::InferDTypes() {
  Binder binder(*this);
  binder.BindAttrs();
  binder.BindInputs();
  for (const ArgDef& output : op().outputs) binder.AppendOutputs(output, outputs_);
}

}  // namespace rillflow
