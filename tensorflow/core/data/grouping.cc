// Stages that gather elements into windows, by position or by key.
#include <algorithm>
#include <deque>
#include <map>

#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/data/stages.h"

namespace rillflow::data {
namespace {

using Groups = std::map<int64_t, Element>;

Tensor WindowTensor(Element tensors, Contents components) {
  return Tensor::OfObject(DType::kVariant, MakeWindow(std::move(tensors), std::move(components)));
}

int64_t KeyOf(const ElementFunction& key, const Element& element) {
  return key.Scalar(element, DType::kInt64, "key_func").IntAt(0);
}

void TransferGroups(Archive& archive, Groups& groups, FunctionRef<void(Element&)> transfer) {
  std::vector<std::pair<int64_t, Element>> listed(groups.begin(), groups.end());
  listed.resize(archive.Size(listed.size()));
  for (auto& [key, tensors] : listed) {
    archive.Number(key);
    transfer(tensors);
  }
  groups.insert(listed.begin(), listed.end());
}

struct Slider {
  bool Next(Element& windows) {
    const Contents& components = input.components();
    input.Skip(due);
    for (Element element; buffer.size() < span && input.Next(element);) {
      CheckElement(element, components, "an element");
      buffer.push_back(std::exchange(element, {}));
    }
    if (buffer.empty() || (drops_remainder && buffer.size() < span)) return false;
    windows.clear();
    for (int i = 0; i < components.size(); ++i) {
      Element column;
      for (uint64_t row = 0; row < buffer.size(); row += stride) column.push_back(buffer[row][i]);
      windows.push_back(WindowTensor(std::move(column), {components[i]}));
    }
    const int64_t dropped = std::min<int64_t>(shift, buffer.size());
    buffer.erase(buffer.begin(), buffer.begin() + dropped);
    due = shift - dropped;
    return true;
  }
  void Transfer(Archive& archive) {
    archive.Number(due);
    archive.Elements(buffer, input.components());
    input.Transfer(archive);
  }

  Input input;
  int64_t span, shift, stride;
  bool drops_remainder;
  std::deque<Element> buffer;
  int64_t due = 0;
};

struct WindowGrouper {
  bool Next(Element& element) {
    while (!reduced.Next(element)) {
      const Groups::iterator group = NextGroup();
      if (group == groups.end()) return false;
      arguments = {Tensor::Int(group->first, DType::kInt64),
                   WindowTensor(std::move(group->second), input.components())};
      groups.erase(group);
      reduced = Input(reduce.MakeDataset(arguments), settings);
    }
    return true;
  }

  // One that is full or, once the input has ended, the first that is left.
  Groups::iterator NextGroup() {
    for (Element element; input.Next(element);) {
      CheckElement(element, input.components(), "an element");
      const int64_t found = KeyOf(key, element);
      if (!sizes.contains(found)) {
        const Element argument = {Tensor::Int(found, DType::kInt64)};
        const int64_t size =
            window_size.Scalar(argument, DType::kInt64, "window_size_func").IntAt(0);
        RF_REQUIRE(size > 0, "the window size must be greater than zero, but is ", size);
        sizes[found] = size;
      }
      const Groups::iterator group = groups.try_emplace(found).first;
      group->second.insert(group->second.end(), element.begin(), element.end());
      if (group->second.size() / std::max<size_t>(element.size(), 1) < sizes[found]) continue;
      // Keys without end must not take memory without end.
      if (sizes.size() > 1024) sizes.erase(found);
      return group;
    }
    return groups.begin();
  }

  void Transfer(Archive& archive) {
    input.Transfer(archive);
    TransferGroups(archive, groups, [&](Element& rows) { archive.Rows(rows, input.components()); });
    if (!archive.Flag(reduced.is_open())) return;
    archive.Tensors(arguments, {{DType::kInt64, Shape()}, {DType::kVariant, Shape()}});
    if (archive.is_reading()) reduced = Input(reduce.MakeDataset(arguments), settings);
    reduced.Transfer(archive);
  }

  Input input;
  Settings settings;
  const ElementFunction &key, &reduce, &window_size;
  Groups groups;
  std::map<int64_t, int64_t> sizes;
  Element arguments;
  Input reduced;
};

struct GroupReducer {
  bool Next(Element& element) {
    for (Element state; input.Next(element);) {
      const int64_t found = KeyOf(key, element);
      if (!states.contains(found)) {
        begin.Call({Tensor::Int(found, DType::kInt64)}, state);
        states[found] = state;
      }
      reduce.Call(states[found], element, state);
      states[found].swap(state);
    }
    if (states.empty()) return false;
    finish.Call(states.extract(states.begin()).mapped(), element);
    return true;
  }
  void Transfer(Archive& archive) {
    input.Transfer(archive);
    const Contents types = begin.ResultTypes();
    TransferGroups(archive, states, [&](Element& state) { archive.Tensors(state, types); });
  }

  Input input;
  const ElementFunction &key, &begin, &reduce, &finish;
  Groups states;
};

}  // namespace

Stage Window(DatasetRef input, int64_t size, int64_t shift, int64_t stride, bool drops_remainder) {
  RF_REQUIRE(size > 0 && shift > 0 && stride > 0,
             "size, shift and stride must be greater than zero, but are ", size, ", ", shift,
             " and ", stride);
  const int64_t span = size - 1 < INT64_MAX / stride ? (size - 1) * stride + 1 : INT64_MAX;
  int64_t n = input->cardinality();
  if (n >= 0 && drops_remainder) n = n < span ? 0 : n - span + 1;
  return {n < 0 ? n : CeilingOfRatio(n, shift), [=](const Settings& settings) {
            return Box(Slider{{input, settings}, span, shift, stride, drops_remainder});
          }};
}

Stage GroupByWindow(DatasetRef input, ElementFunction key, ElementFunction reduce,
                    ElementFunction window_size) {
  return {input->cardinality() == kInfinite ? kInfinite : kUnknownCount,
          [=](const Settings& settings) {
            return Box(WindowGrouper{{input, settings}, settings, key, reduce, window_size});
          }};
}

Stage GroupByReducer(DatasetRef input, ElementFunction key, ElementFunction begin,
                     ElementFunction reduce, ElementFunction finish) {
  return {kUnknownCount, [=](const Settings& settings) {
            return Box(GroupReducer{{input, settings}, key, begin, reduce, finish});
          }};
}

}  // namespace rillflow::data
