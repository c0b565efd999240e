// Datasets of numbers, of given tensors, and of what a function returns.
#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/data/stages.h"
#include "tensorflow/core/data/workers.h"

namespace rillflow::data {
namespace {

template <typename Read>
struct Indexed {
  bool Next(Element& element) {
    Poll();
    if (index == count) return false;
    read(index++, element);
    return true;
  }
  void Transfer(Archive& archive) { archive.Number(index, 0, count); }

  int64_t count;
  const Read& read;
  int64_t index = 0;
};

template <typename Read>
Stage IndexedStage(int64_t count, Read read) {
  return {count, [count, read = std::move(read)](const Settings&) {
            return Box(Indexed<Read>{count, read});
          }};
}

class Generator final : public Iterator {
 public:
  Generator(const ElementFunction& begin, const ElementFunction& next,
            const ElementFunction& finish)
      : begin_(begin), next_(next), finish_(finish) {}

  ~Generator() override {
    try {
      if (Element ignored; has_begun_) finish_.Call(state_, ignored);
    } catch (const std::exception&) {
      // Nobody is left to hear of it.
    }
  }

  bool Next(Element& element) override {
    Poll();
    if (!has_begun_) begin_.Call({}, state_);
    has_begun_ = true;
    try {
      next_.Call(state_, element);
    } catch (const Error& error) {
      if (error.code() == Code::kOutOfRange) return false;
      throw;
    }
    return true;
  }

  void Transfer(Archive&) override {
    if (has_begun_) Throw(Code::kUnimplemented, "the position of a generator cannot be saved");
  }

 private:
  const ElementFunction &begin_, &next_, &finish_;
  Element state_;
  bool has_begun_ = false;
};

// A window is saved as its width, and then its tensors.
bool SplitWindow(const Object& object, Element& parts) {
  const auto* window = dynamic_cast<const Dataset*>(&object);
  if (!window || window->recipe().op) return false;
  parts = window->recipe().inputs;
  parts.push_back(Tensor::Int(window->components().size()));
  return true;
}

Ref<Object> JoinWindow(Element parts) {
  const int64_t width = !parts.empty() && parts.back().size() == 1 ? parts.back().IntAt(0) : 0;
  RF_REQUIRE(width > 0 && width < parts.size(), "a saved window is malformed");
  parts.pop_back();
  Contents components;
  for (int i = 0; i < width; ++i) components.push_back({parts[i].dtype()});
  for (size_t i = width; i < parts.size(); ++i)
    RF_REQUIRE(parts[i].dtype() == parts[i % width].dtype(), "a saved window mixes dtypes");
  return MakeWindow(std::move(parts), std::move(components));
}

const bool kIsRegistered = RegisterVariantCodec({"window", SplitWindow, JoinWindow});

}  // namespace

void ViewRow(const Element& tensors, int64_t index, Element& row) {
  row.clear();
  for (const Tensor& tensor : tensors) {
    const int64_t offset = index * (tensor.bytes() / tensor.dim(0));
    row.emplace_back(tensor.dtype(), Shape(IntSpan(tensor.shape().dims()).subspan(1)),
                     tensor.buffer(), tensor.mutable_data<char>() + offset);
  }
}

int64_t CountRows(const Element& tensors) {
  RF_REQUIRE(!tensors.empty(), "an element needs at least one component");
  for (const Tensor& tensor : tensors) {
    RF_REQUIRE(tensor.rank() > 0, "only tensors of rank 1 or more have rows, but one is ", tensor);
    RF_REQUIRE(tensor.dim(0) == tensors[0].dim(0),
               "all components must have the same size in the first dimension, but are ",
               StrJoin(tensors));
  }
  return tensors[0].dim(0);
}

Stage Range(int64_t start, int64_t stop, int64_t step, DType dtype) {
  RF_REQUIRE(step != 0, "step must not be zero");
  RF_REQUIRE(kReal.contains(dtype), "a range cannot have dtype ", dtype);
  const __int128 span = step > 0 ? __int128{stop} - start : __int128{start} - stop;
  const __int128 count = span <= 0 ? 0 : (span - 1) / (step > 0 ? step : -__int128{step}) + 1;
  Stage stage = IndexedStage(count < INT64_MAX ? count : INT64_MAX, [=](int64_t i, Element& out) {
    const int64_t value = start + static_cast<uint64_t>(i) * step;
    out.clear();
    if (kFloating.contains(dtype)) return out.push_back(Tensor::Scalar(dtype, value));
    // Narrower integers take the low bytes, which come first.
    __builtin_memcpy(out.emplace_back(dtype, Shape()).mutable_data(), &value, DTypeSize(dtype));
    RF_REQUIRE(dtype == DType::kUInt64 ? value >= 0 : out[0].IntAt(0) == value, "the number ",
               value, " is out of range for ", dtype);
  });
  // This is how a counter is written.
  if (stop == (step > 0 ? INT64_MAX : INT64_MIN)) stage.cardinality = kInfinite;
  return stage;
}

Stage Listed(Element tensors, int64_t width) {
  RF_REQUIRE(width > 0 && tensors.size() % width == 0, tensors.size(),
             " tensors do not make elements of ", width, " components");
  const int64_t count = tensors.size() / width;
  return IndexedStage(count, [width, tensors = std::move(tensors)](int64_t i, Element& out) {
    out.assign(tensors.begin() + i * width, tensors.begin() + (i + 1) * width);
  });
}

Stage Slices(Element tensors) {
  const int64_t count = CountRows(tensors);
  return IndexedStage(
      count, [tensors = std::move(tensors)](int64_t i, Element& out) { ViewRow(tensors, i, out); });
}

Stage Generated(ElementFunction begin, ElementFunction next, ElementFunction finish) {
  return {kUnknownCount,
          [=](const Settings&) { return std::make_unique<Generator>(begin, next, finish); }};
}

DatasetRef MakeWindow(Element tensors, Contents components) {
  Stage stage = Listed(tensors, components.size());
  return MakeRef<Dataset>(std::move(stage), std::move(components),
                          Recipe{.inputs = std::move(tensors)});
}

}  // namespace rillflow::data
