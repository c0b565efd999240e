#include "tensorflow/core/data/archive.h"

#include <algorithm>

#include "tensorflow/core/formats/tensor_proto.h"
#include "tensorflow/core/formats/wire.h"

namespace rillflow::data {
namespace {

constexpr int kMostNesting = 64;

std::vector<VariantCodec>& Codecs() {
  static auto& codecs = *new std::vector<VariantCodec>;
  return codecs;
}

void RequireIntact(bool condition) {
  if (!condition) Throw(Code::kDataLoss, "the saved data is malformed, or from another dataset");
}

}  // namespace

bool RegisterVariantCodec(VariantCodec codec) {
  Codecs().push_back(codec);
  return true;
}

void Archive::Number(int64_t& number, int64_t least, int64_t most) {
  if (!is_reading_) return AppendVarint(written_, number);
  uint64_t bits = 0;
  RequireIntact(TakeVarint(unread_, bits));
  RequireIntact(static_cast<int64_t>(bits) >= least && static_cast<int64_t>(bits) <= most);
  number = bits;
}

bool Archive::Flag(bool flag) {
  int64_t number = flag;
  Number(number, 0, 1);
  return number;
}

// Whatever is counted takes a byte at least, so a size that lies is refused before any allocation.
int64_t Archive::Size(int64_t size) {
  Number(size, 0);
  RequireIntact(!is_reading_ || size <= unread_.size());
  return size;
}

void Archive::Text(std::string& text) {
  const int64_t size = Size(text.size());
  if (!is_reading_) return void(written_ += text);
  text = unread_.substr(0, size);
  unread_.remove_prefix(size);
}

void Archive::Label(const std::string& label) {
  std::string saved = label;
  Text(saved);
  if (saved != label) {
    Throw(Code::kFailedPrecondition, "the saved position is that of a different pipeline: it has ",
          saved.substr(0, 200), " where this one has ", label);
  }
}

// Windows are saved by value, so a restored pipeline need not share them as the saved one did.
void Archive::Introduce(const DatasetRef& dataset) {
  if (dataset->recipe().op) {
    if (!numbers_.try_emplace(dataset.get(), known_.size()).second) return;
    known_.push_back(dataset);
  }
  for (const Tensor& tensor : dataset->recipe().inputs) {
    for (int64_t i = 0; tensor.dtype() == DType::kVariant && i < tensor.size(); ++i) {
      if (auto* part = dynamic_cast<Dataset*>(tensor.data<Ref<Object>>()[i].get()))
        Introduce(DatasetRef::Share(part));
    }
  }
}

void Archive::Tensors(Element& element, const Contents& types) {
  Parts(element);
  if (is_reading_) CheckElement(element, types, "a saved element");
}

void Archive::Rows(Element& tensors, const Contents& types) {
  Parts(tensors);
  for (auto row = tensors.begin(); is_reading_ && row != tensors.end(); row += types.size()) {
    RequireIntact(!types.empty() && tensors.end() - row >= types.size());
    CheckElement({row, row + types.size()}, types, "a saved element");
  }
}

void Archive::Parts(Element& element) {
  element.resize(Size(element.size()));
  for (Tensor& tensor : element) Component(tensor);
}

void Archive::Component(Tensor& tensor) {
  if (!Flag(tensor.dtype() == DType::kVariant)) {
    std::string bytes = is_reading_ ? "" : SerializeTensor(tensor);
    Text(bytes);
    if (is_reading_) tensor = ParseTensor(bytes);
    return;
  }
  Dims dims = tensor.shape().dims();
  dims.resize(Size(dims.size()));
  for (int64_t& size : dims) Number(size, 0);
  if (is_reading_) {
    RequireIntact(Shape(dims).num_elements() <= unread_.size());
    tensor = Tensor(DType::kVariant, dims);
  }
  for (int64_t i = 0; i < tensor.size(); ++i) Variant(tensor.mutable_data<Ref<Object>>()[i]);
}

void Archive::Variant(Ref<Object>& object) {
  if (!Flag(static_cast<bool>(object))) return;
  const auto known = numbers_.find(object.get());
  int64_t number = known == numbers_.end() ? -1 : known->second;
  Number(number, -1, std::ssize(known_) - 1);
  if (number >= 0 && is_reading_) object = known_[number];
  if (number >= 0) return;
  Element parts;
  std::string name;
  for (const VariantCodec& codec : Codecs()) {
    if (object && name.empty() && codec.split(*object, parts)) name = codec.name;
  }
  if (object && name.empty())
    Throw(Code::kUnimplemented, "an element that holds ", object->Describe(), " cannot be saved");
  Text(name);
  RequireIntact(++nesting_ <= kMostNesting);
  Parts(parts);
  --nesting_;
  if (!is_reading_) return;
  const auto codec = std::ranges::find(Codecs(), name, &VariantCodec::name);
  RequireIntact(codec != Codecs().end());
  object = codec->join(std::move(parts));
}

void Archive::Failure(std::exception_ptr& error) {
  if (!Flag(error != nullptr)) return;
  int64_t code = static_cast<int>(Code::kUnknown);
  std::string message;
  try {
    if (error) std::rethrow_exception(error);
  } catch (const std::exception& thrown) {
    if (auto* ours = dynamic_cast<const Error*>(&thrown)) code = static_cast<int>(ours->code());
    message = thrown.what();
  }
  Number(code, 1, static_cast<int>(Code::kUnauthenticated));
  Text(message);
  if (!is_reading_) return;
  error = std::make_exception_ptr(Error(static_cast<Code>(code), message));
}

}  // namespace rillflow::data
