// The signatures of the older ops that programs still build graphs with. UpgradeGraph says what
// they compute.
#include <deque>

#include "tensorflow/c/graph/graph.h"

namespace rillflow::c {
namespace {

// Reading such an op alone would not work, so it has a shape function, and the others have none.
void VariableShape(ShapeContext& context) {
  const Shape& shape = context.attr("shape").as_shape();
  if (context.op().name != "Variable" || !shape.is_scalar()) context.set_output_shape(0, shape);
}

void AssignShape(ShapeContext& context) {
  const bool may_change =
      context.op().name == "Assign" && !context.attr("validate_shape").as_bool();
  context.set_output_shape(0, may_change ? context.shape(1)
                                         : MergeShapes(context.shape(0), context.shape(1),
                                                       "the shapes of the variable and the value"));
}

std::deque<OpDef> MakeRecords() {
  std::deque<OpDef> records;
  auto stateful = [&](const std::string& signature, ShapeFunction shape = nullptr) {
    records.emplace_back(signature).Traits(kStateful).Shape(std::move(shape));
  };
  for (const char* name : {"Variable", "VariableV2"}) {
    stateful(StrCat(name,
                    "(; shape: shape, dtype: type, container: string = '', "
                    "shared_name: string = '') -> ref: dtype"),
             VariableShape);
  }
  const char* locking = "use_locking: bool = false";
  stateful(
      "Assign(ref: T, value: T; validate_shape: bool = true, use_locking: bool = true) "
      "-> output_ref: T",
      AssignShape);
  for (const char* name : {"AssignAdd", "AssignSub"}) {
    stateful(StrCat(name, "(ref: T, value: T; ", locking, ") -> output_ref: T"), AssignShape);
  }
  stateful("IsVariableInitialized(ref: dtype) -> is_initialized: bool", ScalarOutputs);
  for (const char* name : {"Update", "Add", "Sub", "Mul", "Div", "Min", "Max"}) {
    stateful(StrCat("Scatter", name, "(ref: T, indices: Tindices, updates: T; ", locking,
                    ") -> output_ref: T"),
             SameShapeAsInput);
  }
  const char* nesterov = ", use_nesterov: bool = false";
  const char* updates = ", update_slots: bool = true";
  using Names = std::initializer_list<const char*>;
  auto signature_of = [&](const char* name, const char* holder, Names slots, Names operands,
                          const char* attrs) {
    std::string signature = StrCat("Apply", name, "(var: ", holder);
    for (const char* slot : slots) signature += StrCat(", ", slot, ": ", holder);
    for (const char* operand : operands) signature += StrCat(", ", operand, ": T");
    return StrCat(signature, "; ", locking, attrs, ")");
  };
  auto step = [&](const char* name, Names slots, Names operands, const char* attrs = "") {
    stateful(signature_of(name, "T", slots, operands, attrs) + " -> out: T", SameShapeAsInput);
    stateful("Resource" + signature_of(name, "resource", slots, operands, attrs));
  };
  step("GradientDescent", {}, {"alpha", "delta"});
  step("Momentum", {"accum"}, {"lr", "grad", "momentum"}, nesterov);
  step("Adagrad", {"accum"}, {"lr", "grad"}, updates);
  step("AdagradV2", {"accum"}, {"lr", "epsilon", "grad"}, updates);
  step("Adadelta", {"accum", "accum_update"}, {"lr", "rho", "epsilon", "grad"});
  step("AdaMax", {"m", "v"}, {"beta1_power", "lr", "beta1", "beta2", "epsilon", "grad"});
  step("Adam", {"m", "v"},
       {"beta1_power", "beta2_power", "lr", "beta1", "beta2", "epsilon", "grad"}, nesterov);
  step("RMSProp", {"ms", "mom"}, {"lr", "rho", "momentum", "epsilon", "grad"});
  step("CenteredRMSProp", {"mg", "ms", "mom"}, {"lr", "rho", "momentum", "epsilon", "grad"});
  stateful("Resource" + signature_of("KerasMomentum", "resource", {"accum"},
                                     {"lr", "grad", "momentum"}, nesterov));
  for (const char* signature : {
           "BiasAddV1(value: T, bias: T) -> output: T",
           "Concat(concat_dim: int32, values: N * T) -> output: T",
           "Gather(params: Tparams, indices: Tindices; validate_indices: bool = true) "
           "-> output: Tparams",
           "InTopK(predictions: float32, targets: T; k: int) -> precision: bool",
           "Inv(x: T) -> y: T",
           "MatrixDiag(diagonal: T) -> output: T",
           "MatrixDiagPart(input: T) -> diagonal: T",
           "MatrixSetDiag(input: T, diagonal: T) -> output: T",
           "Reverse(tensor: T, dims: bool) -> output: T",
           "TopK(input: T; k: int, sorted: bool = true) -> values: T, indices: int32",
       }) {
    records.emplace_back(signature);
  }
  return records;
}

}  // namespace

std::vector<const OpDef*> OlderRecords() {
  static const auto& records = *new std::deque<OpDef>(MakeRecords());
  std::vector<const OpDef*> older;
  for (const OpDef& record : records) {
    if (!FindOp(record.name)) older.push_back(&record);
  }
  return older;
}

const OpDef* FindRecord(std::string_view type) {
  if (const OpDef* record = type.starts_with('_') ? nullptr : FindOp(type)) return record;
  for (const OpDef* record : OlderRecords()) {
    if (record->name == type) return record;
  }
  return nullptr;
}

const OpDef& GetRecord(std::string_view type) {
  const OpDef* record = FindRecord(type);
  if (!record) Throw(Code::kNotFound, "Op type not registered '", type, "'");
  return *record;
}

bool UsesReference(const OpDef* record) { return record && record->shape && !FindOp(record->name); }

}  // namespace rillflow::c
