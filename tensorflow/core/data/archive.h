// The saved position of an iterator. One function both writes and reads a position, by passing
// each of its fields through an Archive.
#pragma once

#include <exception>
#include <limits>
#include <unordered_map>

#include "tensorflow/core/data/dataset.h"

namespace rillflow::data {

class Archive {
 public:
  // For writing.
  Archive() = default;
  // For reading. Malformed bytes give a data-loss error.
  explicit Archive(std::string_view bytes) : is_reading_(true), unread_(bytes) {}

  bool is_reading() const { return is_reading_; }
  std::string& written() { return written_; }

  // A number that is read must lie within the bounds.
  void Number(int64_t& number, int64_t least = std::numeric_limits<int64_t>::min(),
              int64_t most = std::numeric_limits<int64_t>::max());
  // These two return what was given or, when reading, what was saved.
  bool Flag(bool flag);
  int64_t Size(int64_t size);
  void Text(std::string& text);
  // Refuses the position of a different pipeline.
  void Label(const std::string& label);
  // Numbers the datasets that this one is made from. Elements that hold those are saved by number.
  void Introduce(const DatasetRef& dataset);
  // An element that is read must have these types.
  void Tensors(Element& element, const Contents& types);
  // The tensors of several elements, end to end.
  void Rows(Element& tensors, const Contents& types);
  // Of any types.
  void Parts(Element& element);
  void Failure(std::exception_ptr& error);

  template <typename Sequence>
  void Elements(Sequence& elements, const Contents& types) {
    elements.resize(Size(elements.size()));
    for (Element& element : elements) Tensors(element, types);
  }

  // Of a stream or a reader of records.
  template <typename File>
  void Position(File& file) {
    int64_t offset = file.offset();
    Number(offset, 0);
    if (is_reading_) file.Seek(offset);
  }

 private:
  void Component(Tensor& tensor);
  void Variant(Ref<Object>& object);

  bool is_reading_ = false;
  std::string written_;
  std::string_view unread_;
  int nesting_ = 0;
  std::vector<DatasetRef> known_;
  std::unordered_map<const Object*, int64_t> numbers_;
};

// How the objects of one class in a variant tensor are saved. `split` returns false for an object
// of another class.
struct VariantCodec {
  std::string_view name;
  bool (*split)(const Object& object, Element& parts);
  Ref<Object> (*join)(Element parts);
};
// Call it while the library loads.
bool RegisterVariantCodec(VariantCodec codec);

}  // namespace rillflow::data
