// Tensor lists whose size, and where each element comes from, are known while compiling.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "tensorflow/core/compiler/loops/values.h"

namespace rillflow::loops {

// Longer lists are not followed, nor loops of more turns.
inline constexpr int64_t kMostKnownRows = 1 << 14;

// A value, or one of its rows.
struct Term {
  static constexpr int64_t kWhole = -1;
  friend bool operator==(const Term& a, const Term& b) {
    return a.source.id() == b.source.id() && a.row == b.row;
  }

  Value source;
  int64_t row = kWhole;
};

// The sum of its terms, so zeros if it has none.
using Element = SmallVector<Term, 1>;

struct KnownList {
  Element Get(int64_t index) const;
  std::vector<Element> All() const;

  DType dtype;
  // What the list declares of its elements' shape, and what is known of it. They all have the same.
  Shape declared, shape;
  int64_t size = 0;
  // Those that are not zeros.
  std::map<int64_t, Element> elements;
};

// What is known of a value: its data, the list that it is, or what it would be in a list.
struct Known {
  Tensor tensor;
  std::shared_ptr<KnownList> list;
  std::optional<Element> element;
};

// The ops that take a list as input 0, and that can be followed inside a loop. A write's element is
// its last input, and a read's is its last output.
enum class ListOp { kNone, kPush, kSet, kPop, kGet, kZeros, kAdd, kSame, kResize, kLength };
ListOp ListOpOf(const Node& node);
inline bool IsWrite(ListOp op) { return op == ListOp::kPush || op == ListOp::kSet; }
inline bool IsRead(ListOp op) { return op == ListOp::kPop || op == ListOp::kGet; }

// Does what the op would, apart from the elements' shape. False if too little is known, or the op
// would fail. A list that only `inputs` holds is changed in place, and other work is taken from
// `budget`.
bool RunListOp(const Node& node, ListOp op, std::span<Known> inputs, std::span<Known> outputs,
               int64_t& budget);

// The shape that a constant input spells for the elements of a list. Throws if it is no constant.
Shape SpelledShape(const Value& spelling);
// What is known of the elements' shape after a read or a write. Throws unless that is everything.
Shape ShapeAfterAccess(ListOp op, const Shape& before, ValueSpan inputs);

// These add ops that give an element, elements stacked, and the list itself.
Value ElementValue(Simplifier& graph, const Element& element, DType dtype, const Shape& shape);
Value StackedValue(Simplifier& graph, std::span<const Element> elements, DType dtype,
                   const Shape& shape);
Value ListValue(Simplifier& graph, const KnownList& list);

}  // namespace rillflow::loops
