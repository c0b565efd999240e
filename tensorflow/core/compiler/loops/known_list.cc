#include "tensorflow/core/compiler/loops/known_list.h"

#include <algorithm>
#include <unordered_map>

#include "tensorflow/core/ops/list/family.h"
#include "tensorflow/core/ops/list/summable.h"

namespace rillflow::loops {
namespace {

KnownList& Own(std::shared_ptr<KnownList>& list, int64_t& budget) {
  if (list.use_count() > 1) {
    budget -= list->elements.size();
    list = std::make_shared<KnownList>(*list);
  }
  return *list;
}

void Put(KnownList& list, int64_t index, const Element& element) {
  if (element.empty()) {
    list.elements.erase(index);
  } else {
    list.elements[index] = element;
  }
}

void Resize(KnownList& list, int64_t size) {
  list.size = size;
  list.elements.erase(list.elements.lower_bound(size), list.elements.end());
}

bool AddLists(std::span<Known> lists, int64_t& budget) {
  for (Known& other : lists.subspan(1)) {
    const KnownList& first = *lists[0].list;
    if (!other.list || other.list->size != first.size || other.list->dtype != first.dtype ||
        !Compatible(other.list->shape, first.shape)) {
      return false;
    }
    if (other.list->elements.size() > first.elements.size()) std::swap(other, lists[0]);
    KnownList& sum = Own(lists[0].list, budget);
    sum.declared = RelaxShapes(sum.declared, other.list->declared);
    sum.shape = MergeShapes(sum.shape, other.list->shape);
    for (const auto& [index, element] : other.list->elements) {
      sum.elements[index].append(element);
      budget -= element.size();
    }
  }
  return true;
}

// The table has the element, the source and the row of each term.
void ListOfTermsCpu(KernelContext& context) {
  const DType dtype = context.attr("dtype").as_type();
  const Shape& shape = context.attr("shape").as_shape();
  const int64_t size = context.attr("size").as_int();
  std::vector<Tensor> elements(size);
  const Dims table = context.attr("table").as_tensor().ToInts();
  for (int i = 0; i < table.size(); i += 3) {
    const Tensor& source = context.input(table[i + 1]);
    const int64_t row = table[i + 2];
    const Tensor term = row < 0 ? source : source.View(row * shape.num_elements(), shape);
    Tensor& element = elements[table[i]];
    element = element ? AddTensors(element, term) : term;
  }
  TensorList list(dtype, context.attr("declared").as_shape());
  list.Resize(size);
  Tensor zeros;
  for (int64_t i = 0; i < size && shape.is_fully_defined(); ++i) {
    if (!elements[i] && !zeros) zeros = Tensor::Zeros(dtype, shape);
    list.Set(i, elements[i] ? elements[i] : zeros);
  }
  context.set_output(0, std::move(list).ToHandle());
}

Value ListOfTerms(Simplifier& graph, std::span<const Element> elements, DType dtype,
                  const Shape& declared, const Shape& shape) {
  static const OpDef& op =
      PlanOp(
          "_ListOfTerms(sources: *T; table: tensor, size: int, dtype: type, declared: shape, "
          "shape: shape) -> handle: variant")
          .Shape([](ShapeContext& context) {
            SetListOutput(context, context.attr("dtype").as_type(),
                          context.attr("declared").as_shape());
          })
          .Cpu(ListOfTermsCpu);
  Values sources;
  std::unordered_map<ValueId, int> numbers;
  Dims table;
  for (int64_t i = 0; i < elements.size(); ++i) {
    for (const Term& term : elements[i]) {
      const auto [entry, is_new] = numbers.try_emplace(term.source.id(), sources.size());
      if (is_new) sources.push_back(term.source);
      table.append(Dims{i, entry->second, term.row});
    }
  }
  return graph.Add(op, sources,
                   {{"table", Tensor::Ints(table)},
                    {"size", elements.size()},
                    {"dtype", dtype},
                    {"declared", declared},
                    {"shape", shape}})[0];
}

}  // namespace

Element KnownList::Get(int64_t index) const {
  const auto found = elements.find(index);
  return found == elements.end() ? Element() : found->second;
}

std::vector<Element> KnownList::All() const {
  std::vector<Element> all(size);
  for (const auto& [index, element] : elements) all[index] = element;
  return all;
}

ListOp ListOpOf(const Node& node) {
  using enum ListOp;
  static constexpr std::pair<std::string_view, ListOp> kOps[] = {
      {"TensorListPushBack", kPush}, {"TensorListSetItem", kSet},   {"TensorListPopBack", kPop},
      {"TensorListGetItem", kGet},   {"ZerosLike", kZeros},         {"AddN", kAdd},
      {"Identity", kSame},           {"TensorListResize", kResize}, {"TensorListLength", kLength}};
  if (node.inputs.empty() || node.inputs[0].info().dtype != DType::kVariant) return kNone;
  for (const auto& [name, op] : kOps) {
    if (node.op->name == name) return op;
  }
  return kNone;
}

bool RunListOp(const Node& node, ListOp op, std::span<Known> inputs, std::span<Known> outputs,
               int64_t& budget) {
  using enum ListOp;
  std::shared_ptr<KnownList>& list = inputs[0].list;
  if (!list) return false;
  int64_t index = op == kPush ? list->size : op == kPop ? list->size - 1 : 0;
  if (op == kSet || op == kGet || op == kResize) {
    if (!inputs[1].tensor || inputs[1].tensor.size() != 1) return false;
    index = inputs[1].tensor.IntAt(0);
  }
  if (index < 0 || index >= kMostKnownRows) return false;
  if (IsRead(op)) {
    if (index >= list->size || node.outputs.back().dtype != list->dtype) return false;
    outputs.back() = {.element = list->Get(index)};
    if (op == kGet) return true;
    Resize(Own(list, budget), index);
  } else if (IsWrite(op)) {
    if (node.inputs.back().info().dtype != list->dtype) return false;
    if (index >= list->size) {
      if (op == kSet && !AttrOf(node, "resize_if_index_out_of_bounds").as_bool()) return false;
      Resize(Own(list, budget), index + 1);
    }
    Put(Own(list, budget), index, *inputs.back().element);
  } else if (op == kLength) {
    outputs[0] = {.tensor = Tensor::Int(list->size)};
    return true;
  } else if (op == kResize) {
    Resize(Own(list, budget), index);
  } else if (op == kZeros) {
    list = std::make_shared<KnownList>(list->dtype, list->declared, list->shape, list->size);
  } else if (op == kAdd && !AddLists(inputs, budget)) {
    return false;
  }
  outputs[0] = {.list = std::move(list)};
  return true;
}

Shape SpelledShape(const Value& spelling) {
  const Tensor* sizes = spelling.constant();
  RF_REQUIRE(sizes, "the elements' shape is not a constant");
  return sizes->rank() == 0 ? Shape::UnknownRank() : Shape(sizes->ToInts());
}

Shape ShapeAfterAccess(ListOp op, const Shape& before, ValueSpan inputs) {
  const Shape told = IsRead(op) ? SpelledShape(inputs.back()) : inputs.back().shape();
  const Shape shape = MergeShapes(before, told);
  RF_REQUIRE((IsRead(op) ? shape : told).is_fully_defined(), "the elements' shape is not known");
  return shape;
}

Value ElementValue(Simplifier& graph, const Element& element, DType dtype, const Shape& shape) {
  Values terms;
  for (const auto& [source, row] : element) {
    terms.push_back(row < 0 ? source
                            : Reshaped(graph, SliceAlong(graph, source, 0, row, 1), shape));
  }
  if (terms.empty()) return ZerosOf(graph, dtype, shape);
  return terms.size() == 1 ? terms[0] : graph.Call("AddN", terms);
}

Value StackedValue(Simplifier& graph, std::span<const Element> elements, DType dtype,
                   const Shape& shape) {
  const int64_t count = elements.size();
  const Shape stacked = Concatenate({count}, shape);
  if (count == 1) return Reshaped(graph, ElementValue(graph, elements[0], dtype, shape), stacked);
  bool is_run = count > 0 && elements[0].size() == 1 && elements[0][0].row >= 0;
  for (int64_t i = 1; is_run && i < count; ++i) {
    is_run = elements[i] == Element{{elements[0][0].source, elements[0][0].row + i}};
  }
  if (is_run) return SliceAlong(graph, elements[0][0].source, 0, elements[0][0].row, count);
  return graph.Call("TensorListStack",
                    {ListOfTerms(graph, elements, dtype, shape, shape),
                     IntsConstant(graph, shape.dims(), DType::kInt32)},
                    {{"element_dtype", dtype}, {"num_elements", count}});
}

Value ListValue(Simplifier& graph, const KnownList& list) {
  return ListOfTerms(graph, list.All(), list.dtype, list.declared, list.shape);
}

}  // namespace rillflow::loops
