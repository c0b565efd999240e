#include "tensorflow/core/formats/checkpoint/bundle_writer.h"

#include <fnmatch.h>

#include "tensorflow/core/formats/records/checksum.h"
#include "tensorflow/core/formats/wire.h"

namespace rillflow {
namespace {

// A piece is still in the cache when it is written, after its checksum is taken.
constexpr size_t kPiece = 512 << 10;

// The checkpoint that is replaced may have had another number of data files.
void CommitBundle(files::StagedFiles& staged, const std::string& prefix) {
  const std::string directory = files::DirectoryOf(prefix), base = files::BaseName(prefix);
  std::vector<std::string> obsolete;
  if (files::Exists(IndexPath(prefix))) {
    for (const std::string& name : files::List(directory.empty() ? "." : directory)) {
      if (name.starts_with(base) && !fnmatch(".data-????\?-of-?????", &name[base.size()], 0)) {
        obsolete.push_back(name);
      }
    }
  }
  staged.Commit(obsolete);
}

}  // namespace

BundleWriter::BundleWriter(const std::string& prefix)
    : prefix_(prefix),
      staged_(files::DirectoryOf(prefix), files::BaseName(prefix)),
      draft_(files::JoinPath(staged_.path(), files::BaseName(prefix))),
      data_(DataPath(draft_, 0, 1)) {}

void BundleWriter::Add(const std::string& name, const Tensor& tensor,
                       const std::optional<TensorSlice>& slice) {
  RF_REQUIRE(!slice || slice->shape() == tensor.shape(), "the slice of '", name, "' has the shape ",
             slice->shape(), ", but its tensor has the shape ", tensor.shape());
  if (!slice || slice->whole == tensor.shape()) return AddWhole(name, tensor);
  index_.Add(name, {.dtype_number = static_cast<int>(tensor.dtype()),
                    .shape = slice->whole,
                    .slices = {*slice}});
  AddWhole(slice->Key(name), tensor);
}

void BundleWriter::AddWhole(const std::string& key, const Tensor& tensor) {
  if (kObjects.contains(tensor.dtype())) {
    Throw(Code::kUnimplemented, "cannot save '", key, "', which is a ", tensor.dtype(), " tensor");
  }
  const int64_t offset = size_;
  uint32_t checksum = 0;
  const auto write = [&](std::string_view bytes) {
    for (size_t at = 0; at < bytes.size(); at += kPiece) {
      checksum = Checksum(bytes.substr(at, kPiece), checksum);
      data_.Write(bytes.substr(at, kPiece));
    }
    size_ += bytes.size();
  };
  if (tensor.dtype() == DType::kString) {
    const std::span strings(tensor.data<std::string>(), tensor.size());
    std::string lengths;
    for (const std::string& text : strings) {
      AppendVarint(lengths, text.size());
      checksum = ChecksumWithLength(text.size(), checksum);
    }
    data_.Write(lengths);
    size_ += lengths.size();
    write(BytesOf(Masked(checksum)));
    for (const std::string& text : strings) write(text);
  } else {
    write({tensor.data<char>(), static_cast<size_t>(tensor.bytes())});
  }
  index_.Add(key, {static_cast<int>(tensor.dtype()), tensor.shape(), 0, offset, size_ - offset,
                   Masked(checksum)});
}

void BundleWriter::Finish() {
  data_.Close();
  index_.Write(draft_);
  CommitBundle(staged_, prefix_);
}

void MergeBundles(std::span<const std::string> parts, const std::string& prefix) {
  BundleIndex merged;
  std::vector<std::string> shards;
  for (const std::string& part : parts) {
    RF_REQUIRE(part != prefix, "cannot merge the checkpoint ", part, " into itself");
    BundleIndex index = BundleIndex::Read(part);
    for (auto& [key, entry] : index.entries) {
      entry.shard += shards.size();
      merged.Add(key, std::move(entry));
    }
    for (int shard = 0; shard < index.num_shards; ++shard) {
      files::Stat(shards.emplace_back(DataPath(part, shard, index.num_shards)));
    }
  }
  merged.num_shards = shards.size();
  files::StagedFiles staged(files::DirectoryOf(prefix), files::BaseName(prefix));
  const std::string draft = files::JoinPath(staged.path(), files::BaseName(prefix));
  merged.Write(draft);
  for (int shard = 0; shard < merged.num_shards; ++shard) {
    files::Rename(shards[shard], DataPath(draft, shard, merged.num_shards));
  }
  CommitBundle(staged, prefix);
  for (const std::string& part : parts) files::RemoveFile(IndexPath(part));
}

}  // namespace rillflow
