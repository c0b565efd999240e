// Reading a checkpoint without a graph.
#include <algorithm>

#include "tensorflow/c/basics/tensor.h"
#include "tensorflow/c/c_api_experimental.h"
#include "tensorflow/core/formats/checkpoint/bundle_reader.h"

using namespace rillflow;
using namespace rillflow::c;

struct TF_CheckpointReader {
  explicit TF_CheckpointReader(const std::string& prefix) : bundle(prefix) {
    for (const auto& [name, entry] : bundle.entries()) {
      if (!name.starts_with('\0')) names.push_back(name.c_str());
    }
  }

  BundleReader bundle;
  std::vector<const char*> names;
};

namespace {

const BundleEntry& EntryOf(TF_CheckpointReader* reader, const char* name) {
  return Required(reader, "the reader").bundle.Find(std::string(RequiredText(name, "the name")));
}

}  // namespace

TF_CheckpointReader* TF_NewCheckpointReader(const char* prefix, TF_Status* status) {
  return Guard(status, [&] {
    return new TF_CheckpointReader(std::string(RequiredText(prefix, "the prefix")));
  });
}

void TF_DeleteCheckpointReader(TF_CheckpointReader* reader) { delete reader; }

int TF_CheckpointReaderSize(TF_CheckpointReader* reader) { return reader->names.size(); }

const char* TF_CheckpointReaderGetVariable(TF_CheckpointReader* reader, int index) {
  return Guard(nullptr, [&] { return reader->names.at(index); });
}

int TF_CheckpointReaderHasTensor(TF_CheckpointReader* reader, const char* name) {
  return TF_CheckpointReaderGetVariableNumDims(reader, name) >= 0;
}

TF_DataType TF_CheckpointReaderGetVariableDataType(TF_CheckpointReader* reader, const char* name) {
  return Guard(nullptr,
               [&] { return FromDType(DTypeFromNumber(EntryOf(reader, name).dtype_number)); });
}

int TF_CheckpointReaderGetVariableNumDims(TF_CheckpointReader* reader, const char* name) {
  return Guard(nullptr, -1, [&] { return EntryOf(reader, name).shape.rank(); });
}

void TF_CheckpointReaderGetVariableShape(TF_CheckpointReader* reader, const char* name,
                                         int64_t* dims, int num_dims, TF_Status* status) {
  Guard(status, [&] {
    const Shape& shape = EntryOf(reader, name).shape;
    RF_REQUIRE(shape.rank() == num_dims, name, " has rank ", shape.rank(), ", not ", num_dims);
    std::ranges::copy(shape.dims(), ArrayOf(dims, num_dims, "sizes").data());
  });
}

TF_Tensor* TF_CheckpointReaderGetTensor(TF_CheckpointReader* reader, const char* name,
                                        TF_Status* status) {
  return Guard(status, [&] {
    EntryOf(reader, name);
    return NewTensor(reader->bundle.Read(name));
  });
}
