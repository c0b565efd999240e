#include "tensorflow/core/ops/list/tensor_list.h"

#include "tensorflow/core/ops/list/summable.h"

namespace rillflow {

class TensorList::Boxed final : public Summable {
 public:
  explicit Boxed(TensorList list) : list(std::move(list)) {}

  std::string Describe() const override { return "<TensorList>"; }
  Contents contents() const override { return {{list.dtype_, list.element_shape_}}; }
  int nesting() const override { return list.nesting_; }

  Ref<Object> Zeros() const override {
    TensorList zeros = list;
    zeros.zeroed_ = TensorTrie::Union(std::exchange(zeros.elements_, {}), list.zeroed_,
                                      [](const Tensor& set, const Tensor&) { return set; });
    return MakeRef<Boxed>(std::move(zeros));
  }

  Ref<Object> Plus(const Summable& boxed) const override {
    const TensorList& other = static_cast<const Boxed&>(boxed).list;
    RF_REQUIRE(list.dtype_ == other.dtype_ && list.size_ == other.size_, "cannot add a list of ",
               list.size_, " ", list.dtype_, " elements and one of ", other.size_, " ",
               other.dtype_, " elements");
    TensorList sum = list;
    sum.element_shape_ = RelaxShapes(list.element_shape_, other.element_shape_);
    sum.nesting_ = std::max(list.nesting_, other.nesting_);
    sum.elements_ =
        TensorTrie::Union(list.elements_, other.elements_,
                          [](const Tensor& a, const Tensor& b) { return AddTensors(a, b); });
    if (sum.zeroed_.empty()) sum.zeroed_ = other.zeroed_;
    return MakeRef<Boxed>(std::move(sum));
  }

  const TensorList list;
};

TensorList::TensorList(DType dtype, Shape element_shape, int64_t most_elements)
    : dtype_(dtype),
      element_shape_(std::move(element_shape)),
      most_elements_(most_elements < 0 ? INT32_MAX : most_elements) {}

const TensorList& TensorList::From(const Tensor& handle) {
  return handle.object<Boxed>("a tensor list").list;
}

const TensorList& TensorList::From(const Tensor& handle, DType dtype) {
  const TensorList& list = From(handle);
  RF_REQUIRE(list.dtype_ == dtype, "a list of ", list.dtype_, " cannot be used with dtype ", dtype);
  return list;
}

Tensor TensorList::ToHandle() && {
  return Tensor::OfObject(DType::kVariant, MakeRef<Boxed>(std::move(*this)));
}

void TensorList::RequireIndex(int64_t index) const {
  RF_REQUIRE(index >= 0 && index < size_, "there is no element ", index, " in a list with ", size_,
             " elements");
}

Tensor TensorList::Find(int64_t index) const {
  RequireIndex(index);
  if (const Tensor* element = elements_.Find(index)) return *element;
  const Tensor* model = zeroed_.Find(index);
  return model ? ZerosLikeTensor(*model) : Tensor();
}

int64_t TensorList::NextSet(int64_t index) const {
  const int64_t next = elements_.NextSet(index);
  return next == index ? next : std::min({next, zeroed_.NextSet(index), size_});
}

Tensor TensorList::Get(int64_t index, const Shape& hint) const {
  Tensor element = Find(index);
  return element ? element : Tensor::Zeros(dtype_, ShapeOfUnset(hint));
}

Shape TensorList::ShapeOfUnset(const Shape& hint) const {
  Shape shape = MergeShapes(hint, element_shape_, "the requested and the list's element shapes");
  if (shape.is_fully_defined()) return shape;
  for (const TensorTrie* trie : {&elements_, &zeroed_}) {
    trie->ForEach([&](const Tensor& element) {
      shape = MergeShapes(shape, element.shape(), "to read an unset element, the others' shapes");
    });
  }
  RF_REQUIRE(shape.is_fully_defined(), "the list is empty or the element is not set, so the ",
             "element shape must be fully defined, but it is ", shape);
  return shape;
}

void TensorList::Set(int64_t index, const Tensor& element) {
  RequireIndex(index);
  RF_REQUIRE(Compatible(element.shape(), element_shape_), "an element of shape ", element.shape(),
             " does not fit a list whose elements have shape ", element_shape_);
  nesting_ = std::max(nesting_, NestingAround(element));
  elements_.Set(index, element);
}

void TensorList::Resize(int64_t size) {
  RF_REQUIRE(size >= 0 && size <= most_elements_, "the list can have from 0 to ", most_elements_,
             " elements, but not ", size);
  if (size < size_) {
    elements_.Truncate(size);
    zeroed_.Truncate(size);
  }
  size_ = size;
}

}  // namespace rillflow
