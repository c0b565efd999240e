// A cache in one file.
#include "tensorflow/core/data/element_files.h"
#include "tensorflow/core/data/persistence.h"

namespace rillflow::data {
namespace {

class FileSink final : public Sink {
 public:
  explicit FileSink(const std::string& path)
      : Sink(StrCat(path, ".", RandomName(), ".partial")), path_(path), writer_(draft_) {}

  void Write(const Element& element) override { WriteElement(writer_, element); }
  void Commit() override {
    writer_.Close();
    files::Sync(draft_);
    files::Rename(draft_, path_);
    draft_.clear();
  }

 private:
  std::string path_;
  RecordWriter writer_;
};

}  // namespace

Stage FileCache(DatasetRef input, const std::string& prefix) {
  const std::string path = prefix + ".records";
  const auto find = [=]() -> DatasetRef {
    if (!files::Exists(path)) return nullptr;
    return ElementsIn({path}, files::Compression::kNone, input->components());
  };
  return Persisted(input, {find, [=] { return std::make_unique<FileSink>(path); }});
}

}  // namespace rillflow::data
