// A rehearsal tells which element each access to a list means on each turn. Reads then become
// scanned inputs and writes become stacked outputs, so no list is left in the body.
#include "tensorflow/core/compiler/loops/while_to_scan.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "tensorflow/core/compiler/loops/hoisting.h"
#include "tensorflow/core/compiler/loops/rehearsal.h"
#include "tensorflow/core/compiler/loops/sinking.h"
#include "tensorflow/core/ops/functional/subgraphs.h"

namespace rillflow::loops {
namespace {

using Later = ScanBuilder::Later;

bool TakesObjects(const Node& node) {
  return std::ranges::any_of(node.inputs,
                             [](Output input) { return kObjects.contains(input.info().dtype); });
}

// Whether it reads what changes by itself, such as the clock or a file.
bool ReadsOutside(const Node* node) {
  return (node->op->has(kOnlyReads) && !TakesObjects(*node)) ||
         std::ranges::any_of(FunctionsOf(node->attrs), [](const Ref<Function>& callee) {
           return std::ranges::any_of(callee->nodes(), ReadsOutside);
         });
}

// Random numbers are the only side effect that moving other ops around cannot disturb.
bool HasOrderedEffects(const Node* node) {
  if (!HasSideEffects(*node)) return ReadsOutside(node);
  return !node->op->has(kKeepsState) || node->op->has(kDoesIo) || TakesObjects(*node);
}

class Converter {
 public:
  Converter(Simplifier& graph, const Function& body, std::span<const Tracked> variables,
            Rehearsal rehearsal)
      : graph_(graph),
        body_(body),
        variables_(variables),
        rehearsal_(std::move(rehearsal)),
        scan_(graph, body.name(), rehearsal_.turns,
              std::ranges::any_of(
                  body.nodes(), [](const Node* node) { return ListOpOf(*node) == ListOp::kPop; })) {
  }

  std::vector<Tracked> Run() {
    Values inputs;
    for (int i = 0; i < variables_.size(); ++i) inputs.push_back(Enter(i));
    const Values next = Replay(body_, inputs, [&](const Node& node, ValueSpan operands) {
      return Convert(node, operands);
    });
    std::vector<Sinker::Variable> carried;
    for (int i = 0; i < inputs.size(); ++i) {
      if (!inputs[i] || !scan_.InitialOf(inputs[i])) continue;
      RF_REQUIRE(next[i], "a loop variable's next value is missing");
      carried.push_back({inputs[i], next[i]});
    }
    Values written;
    for (const auto& [id, value] : written_) written.push_back(value);
    Sinker sinker(scan_, carried, written);
    std::vector<std::function<Tracked()>> leaving;
    for (int i = 0; i < inputs.size(); ++i) leaving.push_back(Leave(i, inputs[i], sinker));
    scan_.Finish();
    std::vector<Tracked> results;
    for (const auto& result : leaving) results.push_back(result());
    return results;
  }

 private:
  bool IsInvariant(int i) const { return body_.outputs()[i] == body_.inputs()[i]; }

  // The inner value of a variable. Known lists need none.
  Value Enter(int i) {
    const auto& [value, list] = variables_[i];
    const ValueId id = body_.inputs()[i].id();
    if (list) shapes_[id] = std::make_shared<Shape>(list->shape);
    if (IsInvariant(i)) return scan_.Whole(value);
    if (list) return {};
    const Value table = rehearsal_.final[i].tensor ? FromTable(id) : Value();
    return table ? table : scan_.Carry(value);
  }

  // The inner value for one of the body's whose data is known on each turn, or null.
  Value FromTable(ValueId id) {
    const auto found = rehearsal_.data.find(id);
    if (found == rehearsal_.data.end()) return {};
    const Tensor& first = found->second[0];
    const Tensor table(first.dtype(), scan_.Stacked(first.shape()));
    bool varies = false;
    for (int64_t row = 0; row < scan_.turns(); ++row) {
      const Tensor& data = found->second[scan_.Mirror(row)];
      RF_REQUIRE(data.shape() == first.shape(), "an index changes its shape");
      if (data.size() == 0) continue;
      std::memcpy(table.mutable_data<char>() + row * data.bytes(), data.data(), data.bytes());
      varies |= std::memcmp(data.data(), first.data(), data.bytes()) != 0;
    }
    return varies ? scan_.Row(graph_.SharedConstant(table))
                  : scan_.Whole(graph_.SharedConstant(first));
  }

  Values Convert(const Node& node, ValueSpan inputs) {
    Values outputs;
    for (int i = 0; i < node.outputs.size(); ++i) outputs.push_back(FromTable(node.first_id + i));
    if (rehearsal_.followed.contains(&node)) {
      Access(node, inputs, outputs);
      return outputs;
    }
    if (!outputs.empty() && std::ranges::all_of(outputs, &Value::operator bool)) return outputs;
    RF_REQUIRE(std::ranges::all_of(inputs, &Value::operator bool), "a list cannot be followed");
    return AddOrHoist(scan_, node, inputs);
  }

  void Access(const Node& node, ValueSpan inputs, Values& outputs) {
    const ListOp op = ListOpOf(node);
    const std::shared_ptr<Shape> shape = shapes_[node.first_id] = ElementShapeOf(node.inputs[0]);
    if (IsRead(op) || IsWrite(op)) {
      RF_REQUIRE(inputs.back(), "the list holds lists");
      *shape = ShapeAfterAccess(op, *shape, inputs);
    }
    if (IsWrite(op)) written_[node.inputs.back().id()] = inputs.back();
    if (IsRead(op) && !outputs.back()) outputs.back() = Read(node, *shape);
    for (int i = 1; op == ListOp::kAdd && i < inputs.size(); ++i) {
      *shape = MergeShapes(*shape, *ElementShapeOf(node.inputs[i]));
    }
  }

  std::shared_ptr<Shape> ElementShapeOf(Output list) {
    const auto found = shapes_.find(list.id());
    RF_REQUIRE(found != shapes_.end(), "a list cannot be followed");
    return found->second;
  }

  bool IsOwn(const Term& term) const { return term.source.graph() == body_.graph(); }

  Value Read(const Node& node, const Shape& shape) {
    std::vector<Element>& elements = rehearsal_.reads.at(node.first_id + node.outputs.size() - 1);
    for (const Element& element : elements) {
      RF_REQUIRE(std::ranges::none_of(element, [&](const Term& term) { return IsOwn(term); }),
                 "the loop reads what it wrote to a list");
    }
    const DType dtype = node.outputs.back().dtype;
    if (std::ranges::count(elements, elements[0]) == elements.size()) {
      return scan_.Whole(ElementValue(graph_, elements[0], dtype, shape));
    }
    if (scan_.is_reversed()) std::ranges::reverse(elements);
    return RowOf(elements, dtype, shape);
  }

  // Whether a row for each turn takes little memory, or not much more than `needed` rows do.
  bool CanStack(DType dtype, const Shape& shape, int64_t needed) const {
    return scan_.turns() <= 2 * needed || scan_.IsWorthGathering(dtype, shape);
  }

  // Large elements that are read again and again are stacked once, and looked up on each turn.
  Value RowOf(std::span<const Element> elements, DType dtype, const Shape& shape) {
    std::map<std::vector<std::pair<ValueId, int64_t>>, int64_t> numbers;
    std::vector<Element> distinct;
    Dims indices;
    for (const Element& element : elements) {
      std::vector<std::pair<ValueId, int64_t>> key;
      for (const Term& term : element) key.emplace_back(term.source.id(), term.row);
      const auto [entry, is_new] = numbers.try_emplace(std::move(key), distinct.size());
      if (is_new) distinct.push_back(element);
      indices.push_back(entry->second);
    }
    if (CanStack(dtype, shape, distinct.size())) {
      return scan_.Row(StackedValue(graph_, elements, dtype, shape));
    }
    return scan_.Call("GatherV2", {scan_.Whole(StackedValue(graph_, distinct, dtype, shape)),
                                   scan_.Row(IntsConstant(graph_, indices)),
                                   scan_.Whole(graph_.SharedConstant(Tensor::Int(0)))});
  }

  std::function<Tracked()> Leave(int i, const Value& inner, Sinker& sinker) {
    if (IsInvariant(i)) return [this, i] { return variables_[i]; };
    if (!inner) return LeaveList(i, sinker);
    if (scan_.InitialOf(inner)) return [final = sinker.Final(inner)] { return Tracked{final()}; };
    return [this, i] { return Tracked{graph_.SharedConstant(rehearsal_.final[i].tensor)}; };
  }

  // Replaces what the body wrote by outer values.
  std::function<Tracked()> LeaveList(int i, Sinker& sinker) {
    RF_REQUIRE(rehearsal_.final[i].list, "a list cannot be followed");
    const auto list = std::make_shared<KnownList>(*rehearsal_.final[i].list);
    list->shape =
        MergeShapes(*ElementShapeOf(body_.inputs()[i]), *ElementShapeOf(body_.outputs()[i]));
    struct Source {
      int64_t first_turn = kMostKnownRows;
      // The list's elements that it is a term of.
      std::set<int64_t> indices;
      bool has_rows = false;
      Later later;
      Value value;
    };
    std::map<ValueId, Source> sources;
    for (const auto& [index, element] : list->elements) {
      for (const Term& term : element) {
        if (!IsOwn(term)) continue;
        Source& source = sources[term.source.id()];
        source.first_turn = std::min(source.first_turn, term.row);
        source.indices.insert(index);
      }
    }
    for (auto& [id, source] : sources) {
      const Value& inner = written_.at(id);
      if ((source.value = scan_.WholeOf(inner))) continue;
      source.has_rows = source.first_turn < scan_.turns() - 1 || scan_.RowsOf(inner);
      RF_REQUIRE(!source.has_rows || scan_.RowsOf(inner) ||
                     CanStack(inner.dtype(), inner.shape(), source.indices.size()),
                 "the list keeps few of the turns' values");
      source.later = source.has_rows ? sinker.Stack(inner) : sinker.Last(inner);
    }
    return [this, list, sources]() mutable {
      for (auto& [index, element] : list->elements) {
        for (Term& term : element) {
          if (!IsOwn(term)) continue;
          Source& source = sources[term.source.id()];
          if (!source.value) source.value = source.later();
          term = {source.value, source.has_rows ? scan_.Mirror(term.row) : Term::kWhole};
        }
      }
      return Tracked{ListValue(graph_, *list), list};
    };
  }

  Simplifier& graph_;
  const Function& body_;
  const std::span<const Tracked> variables_;
  Rehearsal rehearsal_;
  ScanBuilder scan_;
  // By the body's values: the shape of a list's elements, and the inner value of what is written.
  std::unordered_map<ValueId, std::shared_ptr<Shape>> shapes_;
  std::map<ValueId, Value> written_;
};

}  // namespace

std::vector<Tracked> AddScan(Simplifier& graph, const Function& condition, const Function& body,
                             std::span<const Tracked> variables, int64_t& budget) {
  RF_REQUIRE(!condition.is_stateful() && std::ranges::none_of(body.nodes(), HasOrderedEffects),
             "the loop has side effects");
  std::vector<Known> initial;
  for (const auto& [value, list] : variables) {
    const bool is_index = value.constant() && IsIndexLike(value.dtype(), value.shape());
    initial.push_back({is_index ? *value.constant() : Tensor(), list});
  }
  Rehearsal rehearsal = Rehearse(condition, body, std::move(initial), budget);
  if (rehearsal.turns == 0) return {variables.begin(), variables.end()};
  return Converter(graph, body, variables, std::move(rehearsal)).Run();
}

}  // namespace rillflow::loops
