#include "tensorflow/core/data/element_files.h"

#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/formats/tensor_proto.h"

namespace rillflow::data {
namespace {

struct ElementFile {
  bool Next(Element& element) {
    // Put back only on success: the count of a file that has failed says nothing.
    Tally* const counting = std::exchange(tally, nullptr);
    if (!Read(element)) {
      if (counting) counting->Add(path, count);
      return false;
    }
    tally = counting, ++count;
    return true;
  }

  bool Read(Element& element) {
    element.clear();
    // All of a damaged element is read, or the next would start among its components.
    std::exception_ptr failure;
    for (const TensorType& component : components) {
      try {
        if (!reader->Read(record)) {
          if (element.empty() && !failure) return false;
          Throw(Code::kDataLoss, path, " ends inside an element, or has elements of another type");
        }
        Element one;
        if (component.dtype == DType::kVariant) {
          Archive(record).Tensors(one, {component});
        } else {
          one.push_back(ParseTensor(record));
        }
        element.insert(element.end(), one.begin(), one.end());
      } catch (const Error&) {
        if (!failure) failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
    CheckElement(element, components, path);
    return true;
  }
  void Transfer(Archive& archive) {
    archive.Position(*reader);
    if (archive.is_reading()) tally = nullptr;
  }

  std::unique_ptr<RecordReader> reader;
  const std::string& path;
  const Contents& components;
  Tally* tally;
  int64_t count = 0;
  std::string record;
};

}  // namespace

void WriteElement(RecordWriter& writer, const Element& element) {
  for (const Tensor& tensor : element) {
    if (tensor.dtype() != DType::kVariant) {
      writer.Write(SerializeTensor(tensor));
      continue;
    }
    Archive archive;
    Element one = {tensor};
    archive.Parts(one);
    writer.Write(archive.written());
  }
}

DatasetRef Unnamed(Stage stage, const Contents& components) {
  return MakeRef<Dataset>(std::move(stage), components, Recipe{.op = &GetOp("LoadDataset")});
}

DatasetRef ElementsIn(std::vector<std::string> paths, files::Compression compression,
                      const Contents& components, std::shared_ptr<Tally> tally) {
  const auto open = [=](const std::string& path) {
    return Box(ElementFile{std::make_unique<RecordReader>(path, compression), path, components,
                           tally.get()});
  };
  return Unnamed(EachFile(std::move(paths), open), components);
}

}  // namespace rillflow::data
