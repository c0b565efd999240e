#include "tensorflow/core/ops/list/tensor_trie.h"

#include <algorithm>
#include <array>

namespace rillflow {
namespace {

constexpr int kBits = 3;
constexpr int kWidth = 1 << kBits;

using Link = Ref<RefCounted>;
using Children = std::array<Link, kWidth>;

struct Leaf : RefCounted {
  explicit Leaf(Tensor tensor) : tensor(std::move(tensor)) {}
  const Tensor tensor;
};

struct Branch : RefCounted {
  explicit Branch(Children children) : children(std::move(children)) {}
  const Children children;
};

const Tensor& TensorOf(const Link& link) { return static_cast<const Leaf&>(*link).tensor; }
const Children& ChildrenOf(const Link& link) { return static_cast<const Branch&>(*link).children; }
int Digit(int64_t index, int height) { return index >> kBits * (height - 1) & (kWidth - 1); }

Link With(const Link& link, int height, int64_t index, Link item) {
  if (height == 0) return item;
  Children children = link ? ChildrenOf(link) : Children();
  Link& child = children[Digit(index, height)];
  child = With(child, height - 1, index, std::move(item));
  return MakeRef<Branch>(std::move(children));
}

Link Before(const Link& link, int height, int64_t index) {
  if (!link || height == 0) return nullptr;
  const int digit = Digit(index, height);
  Children children;
  std::copy_n(ChildrenOf(link).begin(), digit, children.begin());
  children[digit] = Before(ChildrenOf(link)[digit], height - 1, index);
  if (std::ranges::none_of(children, &Link::operator bool)) return nullptr;
  return MakeRef<Branch>(std::move(children));
}

void Visit(const Link& link, int height, FunctionRef<void(const Tensor&)> visit) {
  if (!link) return;
  if (height == 0) return visit(TensorOf(link));
  for (const Link& child : ChildrenOf(link)) Visit(child, height - 1, visit);
}

// `link` holds the indices from `first` on.
int64_t FirstSet(const Link& link, int height, int64_t first, int64_t least) {
  if (!link || first + (int64_t{1} << kBits * height) <= least) return INT64_MAX;
  if (height == 0) return first;
  int64_t found = INT64_MAX;
  for (int64_t i = 0; i < kWidth && found == INT64_MAX; ++i) {
    found = FirstSet(ChildrenOf(link)[i], height - 1, first + (i << kBits * (height - 1)), least);
  }
  return found;
}

Link Merge(const Link& a, const Link& b, int height, TensorTrie::Combiner combine) {
  if (!a || !b) return a ? a : b;
  if (height == 0) return MakeRef<Leaf>(combine(TensorOf(a), TensorOf(b)));
  Children children;
  for (int i = 0; i < kWidth; ++i) {
    children[i] = Merge(ChildrenOf(a)[i], ChildrenOf(b)[i], height - 1, combine);
  }
  return MakeRef<Branch>(std::move(children));
}

}  // namespace

int64_t TensorTrie::capacity() const { return int64_t{1} << kBits * height_; }

void TensorTrie::Grow() {
  if (root_) root_ = MakeRef<Branch>(Children{root_});
  ++height_;
}

const Link& TensorTrie::Block(int64_t number) const {
  static const Link kNone;
  if (number == held_number_) return held_;
  if (number >= capacity()) return kNone;
  const Link* link = &root_;
  for (int height = height_; *link && height > 0; --height) {
    link = &ChildrenOf(*link)[Digit(number, height)];
  }
  return *link;
}

void TensorTrie::HoldBlock(int64_t number) {
  if (number == held_number_) return;
  PutBlockBack();
  held_ = Block(number);
  held_number_ = number;
}

void TensorTrie::PutBlockBack() {
  if (held_number_ < 0) return;
  while (held_number_ >= capacity()) Grow();
  root_ = With(root_, height_, std::exchange(held_number_, -1), std::move(held_));
}

const Tensor* TensorTrie::Find(int64_t index) const {
  const Link& block = Block(index >> kBits);
  const Link* leaf = block ? &ChildrenOf(block)[Digit(index, 1)] : nullptr;
  return leaf && *leaf ? &TensorOf(*leaf) : nullptr;
}

int64_t TensorTrie::NextSet(int64_t index) const {
  if (index >= end_) return INT64_MAX;
  if (Find(index)) return index;
  TensorTrie whole = *this;
  whole.PutBlockBack();
  return FirstSet(whole.root_, whole.height_ + 1, 0, index);
}

void TensorTrie::Set(int64_t index, const Tensor& tensor) {
  HoldBlock(index >> kBits);
  held_ = With(held_, 1, index, MakeRef<Leaf>(tensor));
  end_ = std::max(end_, index + 1);
}

void TensorTrie::Truncate(int64_t length) {
  if (length >= end_) return;
  if (length >> kBits == (end_ - 1) >> kBits) {
    HoldBlock(length >> kBits);
    held_ = Before(held_, 1, length);
  } else {
    PutBlockBack();
    root_ = Before(root_, height_ + 1, length);
  }
  end_ = length;
}

void TensorTrie::ForEach(FunctionRef<void(const Tensor&)> visit) const {
  TensorTrie whole = *this;
  whole.PutBlockBack();
  Visit(whole.root_, whole.height_ + 1, visit);
}

TensorTrie TensorTrie::Union(TensorTrie a, TensorTrie b, Combiner combine) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  a.PutBlockBack();
  b.PutBlockBack();
  while (a.height_ < b.height_) a.Grow();
  while (b.height_ < a.height_) b.Grow();
  a.root_ = Merge(a.root_, b.root_, a.height_ + 1, combine);
  a.end_ = std::max(a.end_, b.end_);
  return a;
}

}  // namespace rillflow
