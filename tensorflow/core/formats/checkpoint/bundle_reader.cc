#include "tensorflow/core/formats/checkpoint/bundle_reader.h"

#include <algorithm>

#include "tensorflow/core/formats/checkpoint/sorted_table.h"
#include "tensorflow/core/formats/records/checksum.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

// A piece is still in the cache when its checksum is taken. A thread takes a stretch at a time.
constexpr int64_t kPiece = 256 << 10;
constexpr int64_t kStretch = 4 * kPiece;
constexpr int64_t kRemoteStretch = 16 << 20;
constexpr size_t kMostOpenFiles = 64;

constexpr std::string_view kAltered = "fails its checksum";
constexpr std::string_view kTruncated = "lies past the end of the file";

// For slices that are not empty. It allocates nothing, since every pair is tried.
bool Intersect(const TensorSlice& a, const TensorSlice& b) {
  for (size_t axis = 0; axis < a.extents.size(); ++axis) {
    const Extent x = a.extents[axis], y = b.extents[axis];
    if (x.length == Extent::kWhole || y.length == Extent::kWhole) continue;
    if (x.start + x.length <= y.start || y.start + y.length <= x.start) return false;
  }
  return true;
}

}  // namespace

BundleReader::BundleReader(const std::string& prefix)
    : prefix_(prefix),
      index_(BundleIndex::Read(prefix)),
      is_local_(files::SchemeOf(prefix).empty() || files::SchemeOf(prefix) == "file") {}

const BundleEntry& BundleReader::Find(const std::string& name) const {
  const auto found = entries().find(name);
  if (found == entries().end()) {
    Throw(Code::kNotFound, "Key ", name, " not found in checkpoint ", prefix_);
  }
  return found->second;
}

DType BundleReader::dtype(const std::string& name) const {
  const int number = Find(name).dtype_number;
  if (number <= 0 || number >= kNumDTypes || kObjects.contains(static_cast<DType>(number))) {
    Throw(Code::kUnimplemented, "cannot read '", name, "' from ", prefix_, ": its dtype is ",
          number == static_cast<int>(DType::kVariant)
              ? "variant, such as the state of one of TensorFlow's own iterators"
              : StrCat("number ", number));
  }
  return static_cast<DType>(number);
}

void BundleReader::Require(bool is_intact, const std::string& name, const BundleEntry& entry,
                           std::string_view problem) const {
  if (is_intact) return;
  Throw(Code::kDataLoss, DataPath(prefix_, entry.shard, index_.num_shards), " is damaged: '", name,
        "' (", entry.size, " bytes at offset ", entry.offset, ") ", problem);
}

files::ReadableFile& BundleReader::FileOf(const std::string& name, const BundleEntry& entry) {
  if (shards_.size() > kMostOpenFiles) shards_.clear();
  std::unique_ptr<files::ReadableFile>& file = shards_[entry.shard];
  if (!file) file = files::OpenForReading(DataPath(prefix_, entry.shard, index_.num_shards));
  Require(entry.size <= std::max<int64_t>(file->Size(), 0) - entry.offset, name, entry, kTruncated);
  const DType type = dtype(name);
  const __int128 count = entry.shape.num_elements();
  Require(type == DType::kString ? count <= entry.size : count * DTypeSize(type) == entry.size,
          name, entry, "does not fit its shape");
  return *file;
}

uint32_t BundleReader::Scan(const std::string& name, const BundleEntry& entry, char* to) {
  files::ReadableFile& file = FileOf(name, entry);
  const int64_t stretch = is_local_ ? kStretch : kRemoteStretch;
  const int64_t piece = is_local_ ? kPiece : kRemoteStretch;
  std::vector<uint32_t> checksums((entry.size + stretch - 1) / stretch);
  const int64_t count = checksums.size();
  ParallelFor(count, is_local_ ? 1 : count, [&](int64_t first, int64_t last) {
    const Scratch<char> scratch(to ? 1 : piece);
    for (int64_t at = first * stretch; at < std::min(last * stretch, entry.size); at += piece) {
      char* bytes = to ? to + at : scratch.data();
      const size_t size = std::min(piece, entry.size - at);
      Require(file.Read(entry.offset + at, size, bytes) == size, name, entry, kTruncated);
      checksums[at / stretch] = Checksum({bytes, size}, checksums[at / stretch]);
    }
  });
  uint32_t total = count ? checksums[0] : 0;
  for (int64_t i = 1; i < count; ++i) {
    total = JoinChecksums(total, checksums[i], std::min(stretch, entry.size - i * stretch));
  }
  return total;
}

Tensor BundleReader::ReadStrings(const std::string& name, const BundleEntry& entry) {
  const Scratch<char> stored(entry.size);
  Scan(name, entry, stored.data());
  std::string_view bytes(stored.data(), entry.size), lengths = bytes;
  Tensor tensor(DType::kString, entry.shape);
  uint32_t checksum = 0;
  try {
    for (int64_t i = 0; i < tensor.size(); ++i) {
      checksum = ChecksumWithLength(TakeVarint(bytes), checksum);
    }
    checksum = Checksum(bytes, checksum);
    TakeBytes(bytes, sizeof checksum);
    for (std::string& text : std::span(tensor.mutable_data<std::string>(), tensor.size())) {
      text = TakeBytes(bytes, TakeVarint(lengths));
    }
  } catch (const Error&) {
    Require(false, name, entry, "has impossible lengths");
  }
  Require(Masked(checksum) == entry.masked_checksum, name, entry, kAltered);
  return tensor;
}

Tensor BundleReader::ReadEntry(const std::string& name, const BundleEntry& entry) {
  FileOf(name, entry);  // Before anything is allocated.
  if (dtype(name) == DType::kString) return ReadStrings(name, entry);
  Tensor tensor(dtype(name), entry.shape);
  const uint32_t checksum = Scan(name, entry, tensor.mutable_data<char>());
  Require(Masked(checksum) == entry.masked_checksum, name, entry, kAltered);
  return tensor;
}

Tensor BundleReader::Read(const std::string& name) {
  const BundleEntry& entry = Find(name);
  return entry.slices.empty() ? ReadEntry(name, entry) : Read(name, TensorSlice::All(entry.shape));
}

Tensor BundleReader::Read(const std::string& name, const TensorSlice& wanted) {
  const BundleEntry& entry = Find(name);
  RF_REQUIRE(wanted.whole == entry.shape, "'", name, "' has the shape ", entry.shape, " in ",
             prefix_, ", but the slice is of one of shape ", wanted.whole);
  std::vector<std::pair<TensorSlice, const BundleEntry*>> parts;
  if (entry.slices.empty()) parts.emplace_back(TensorSlice::All(entry.shape), &entry);
  __int128 covered = 0;
  for (const TensorSlice& slice : entry.slices) {
    const int64_t overlap = slice.Overlap(wanted).shape().num_elements();
    if (overlap == 0) continue;
    const auto part = entries().find(slice.Key(name));
    if (part == entries().end() || part->second.shape != slice.shape() ||
        part->second.dtype_number != entry.dtype_number) {
      Throw(Code::kDataLoss, IndexPath(prefix_), " lacks a slice of '", name, "' that it lists");
    }
    FileOf(name, part->second);
    // The sum of the sizes shows that nothing is missing only if nothing is counted twice.
    for (const auto& earlier : parts) {
      if (Intersect(earlier.first, slice)) {
        Throw(Code::kDataLoss, IndexPath(prefix_), " lists slices of '", name, "' that overlap");
      }
    }
    parts.emplace_back(slice, &part->second);
    covered += overlap;
  }
  RF_REQUIRE(entry.slices.empty() || covered == wanted.shape().num_elements(), "the slices of '",
             name, "' in ", prefix_, " do not make up what is asked for");
  if (parts.size() == 1 && parts[0].first.shape() == wanted.shape()) {
    return ReadEntry(name, *parts[0].second);
  }
  Tensor result = Tensor::Zeros(dtype(name), wanted.shape());
  for (const auto& [slice, part] : parts) {
    CopyOverlap(slice, ReadEntry(name, *part), wanted, result);
  }
  return result;
}

bool BundleReader::CanReadInPlace(const std::string& name) const {
  return is_local_ && dtype(name) != DType::kString && Find(name).slices.empty();
}

void BundleReader::ReadInto(const std::string& name, const Tensor& tensor) {
  const BundleEntry& entry = Find(name);
  const uint32_t checksum = Scan(name, entry, tensor.mutable_data<char>());
  Require(Masked(checksum) == entry.masked_checksum, name, entry, kAltered);
}

void BundleReader::Verify(const std::string& name) {
  if (dtype(name) == DType::kString || !Find(name).slices.empty()) {
    Read(name);
  } else {
    ReadInto(name, Tensor());
  }
}

}  // namespace rillflow
