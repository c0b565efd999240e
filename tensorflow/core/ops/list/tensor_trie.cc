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

Link With(const Link& link, int height, int64_t index, const Tensor& tensor) {
  if (height == 0) return MakeRef<Leaf>(tensor);
  Children children = link ? ChildrenOf(link) : Children();
  Link& child = children[Digit(index, height)];
  child = With(child, height - 1, index, tensor);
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

bool Visit(const Link& link, int height, FunctionRef<bool(const Tensor&)> visit) {
  if (!link) return true;
  if (height == 0) return visit(TensorOf(link));
  return std::ranges::all_of(ChildrenOf(link),
                             [&](const Link& child) { return Visit(child, height - 1, visit); });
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

const Tensor* TensorTrie::Find(int64_t index) const {
  if (index >= capacity()) return nullptr;
  const Link* link = &root_;
  for (int height = height_; *link && height > 0; --height) {
    link = &ChildrenOf(*link)[Digit(index, height)];
  }
  return *link ? &TensorOf(*link) : nullptr;
}

void TensorTrie::Set(int64_t index, const Tensor& tensor) {
  while (index >= capacity()) Grow();
  root_ = With(root_, height_, index, tensor);
}

void TensorTrie::Truncate(int64_t length) {
  if (length < capacity()) root_ = Before(root_, height_, length);
}

void TensorTrie::ForEach(FunctionRef<bool(const Tensor&)> visit) const {
  Visit(root_, height_, visit);
}

TensorTrie TensorTrie::Union(TensorTrie a, TensorTrie b, Combiner combine) {
  while (a.height_ < b.height_) a.Grow();
  while (b.height_ < a.height_) b.Grow();
  a.root_ = Merge(a.root_, b.root_, a.height_, combine);
  return a;
}

}  // namespace rillflow
