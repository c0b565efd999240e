#include "tensorflow/core/compiler/loops/scan_builder.h"

#include <algorithm>

#include "tensorflow/core/compiler/loops/batch_parts.h"
#include "tensorflow/core/compiler/loops/small_program.h"
#include "tensorflow/core/compiler/loops/turn_product.h"
#include "tensorflow/core/compiler/products/product_op.h"

namespace rillflow::loops {
namespace {

// A small program computes the tiniest products itself, and one column is read best in place.
bool IsWorthPacking(const Node& node) {
  if (!CanUsePackedWeights(node)) return false;
  const int64_t left = node.inputs[0].info().shape.num_elements();
  const int64_t columns = node.outputs[0].shape[1];
  return left > 1 && columns > 1 && left * columns > kMostSmallMultiplications;
}

}  // namespace

ScanBuilder::ScanBuilder(Simplifier& outer, std::string name, int64_t turns, bool is_reversed)
    : outer_(outer),
      tracer_(MakeRef<Tracer>(MakeRef<Graph>(std::move(name)))),
      scan_{turns, is_reversed} {
  tracer_->origin = ThreadState::Get().tracer->origin;
}

bool ScanBuilder::IsWorthGathering(DType dtype, const Shape& shape) const {
  return IsStatic(dtype, shape) &&
         shape.num_elements() <= kMostGatheredBytes / turns() / DTypeSize(dtype);
}

Value ScanBuilder::AddInput(Role role, const Value& outer, const ValueInfo& info) {
  const Value inner = tracer_->AddInput(info);
  places_[inner.id()] = inputs_.size();
  inputs_.push_back({role, outer, inner, inner});
  return inner;
}

Value ScanBuilder::Carry(const Value& initial) {
  RF_REQUIRE(IsStatic(initial), "a loop variable is not plain data of a known shape");
  return AddInput(Role::kCarried, initial, TensorType{initial.dtype(), initial.shape()});
}

Value ScanBuilder::Row(const Value& rows) {
  const auto [entry, is_new] = rows_.try_emplace(rows.id(), inputs_.size());
  if (!is_new) return inputs_[entry->second].inner;
  RF_REQUIRE(IsStatic(rows), "the rows are not plain data of a known shape");
  return AddInput(Role::kScanned, rows, TensorType{rows.dtype(), rows.shape().Slice(1)});
}

Value ScanBuilder::Whole(const Value& outer) {
  const Tensor* constant = outer.constant();
  if (constant && (constant->size() == 1 || IsIndexLike(outer.dtype(), outer.shape()))) {
    return Call("Const", {}, {{"value", *constant}});
  }
  const auto [entry, is_new] = wholes_.try_emplace(outer.id(), inputs_.size());
  if (!is_new) return inputs_[entry->second].inner;
  return AddInput(Role::kWhole, outer, {{outer.dtype(), outer.shape()}, outer.info().contents});
}

void ScanBuilder::SetNext(const Value& carried, const Value& next) {
  RF_REQUIRE(next && next.shape() == carried.shape(), "a loop variable may change its shape");
  inputs_[places_.at(carried.id())].next = next;
}

Value ScanBuilder::OuterOf(const Value& inner, Role role) const {
  const auto place = places_.find(inner.id());
  if (place == places_.end() || inputs_[place->second].role != role) return {};
  return inputs_[place->second].outer;
}

Value ScanBuilder::WholeOf(const Value& inner) const {
  return inner.constant() ? outer_.SharedConstant(*inner.constant()) : OuterOf(inner, Role::kWhole);
}

Values ScanBuilder::Add(const OpDef& op, ValueSpan inputs, const Attrs& attrs,
                        std::string_view name) {
  tracer_->origin = ThreadState::Get().tracer->origin;
  const TraceScope scope(tracer_);
  return inner_.Add(op, inputs, attrs, name);
}

Value ScanBuilder::Call(std::string_view op, ValueSpan inputs, const Attrs& attrs) {
  return Add(GetOp(op), inputs, attrs)[0];
}

ScanBuilder::Later ScanBuilder::Final(const Value& carried) {
  return [this, id = carried.id()] { return finals_.at(id); };
}

ScanBuilder::Later ScanBuilder::Stack(const Value& inner) {
  if (const Value rows = RowsOf(inner)) return [rows] { return rows; };
  RF_REQUIRE(IsStatic(inner), "a stacked value is not plain data of a known shape");
  if (stacks_.try_emplace(inner.id()).second) stacked_.push_back(inner);
  return [this, id = inner.id()] { return stacks_.at(id); };
}

std::vector<Output> ScanBuilder::BodyOutputs() const {
  std::vector<Output> outputs;
  for (const Input& input : inputs_) {
    if (input.role == Role::kCarried) outputs.push_back(input.next.output());
  }
  for (const Value& value : stacked_) outputs.push_back(value.output());
  return outputs;
}

void ScanBuilder::Finish() {
  for (Input& input : inputs_) {
    if (input.role != Role::kCarried || input.next.id() != input.inner.id()) continue;
    input.role = Role::kWhole;
    finals_[input.inner.id()] = input.outer;
  }
  const Ref<Graph>& graph = tracer_->graph();
  const std::vector<Output> results = BodyOutputs();
  std::unordered_map<const Node*, Output> packed;
  for (int i = 0, size = graph->size(); i < size; ++i) {
    const Node& node = graph->node(i);
    if (!IsWorthPacking(node)) continue;
    if (const Value weights = WholeOf(Value(graph, node.inputs[1]))) {
      const bool is_transposed = AttrOf(node, "transpose_b").as_bool();
      packed[&node] = Whole(PackMatrix(outer_, weights, is_transposed)).output();
    }
  }
  std::vector<Output> parameters;
  Values arguments;
  for (Role role : {Role::kCarried, Role::kScanned, Role::kWhole}) {
    for (const Input& input : inputs_) {
      if (input.role != role) continue;
      scan_.roles.push_back(role);
      parameters.push_back(input.inner.output());
      arguments.push_back(input.outer);
    }
  }
  scan_.is_batched.resize(arguments.size());
  scan_.bodies = {
      UsePackedWeights(MakeRef<Function>(graph->name(), graph, parameters, results), packed)};
  DivideBatch(scan_);
  const Values outputs = outer_.Add(Scan::Op(), arguments, scan_.ToAttrs());
  const Value* output = outputs.begin();
  for (const Input& input : inputs_) {
    if (input.role == Role::kCarried) finals_[input.inner.id()] = *output++;
  }
  for (const Value& value : stacked_) stacks_[value.id()] = *output++;
}

}  // namespace rillflow::loops
