#include "tensorflow/core/formats/checkpoint/sorted_table.h"

#include <algorithm>
#include <cstring>

#include "tensorflow/core/formats/records/checksum.h"
#include "tensorflow/core/formats/wire.h"
#include "tensorflow/core/platform/errors.h"

namespace rillflow {
namespace {

constexpr uint64_t kMagic = 0xdb4775248b80fb57;
constexpr size_t kFooterSize = 48;
constexpr size_t kBlockSize = 256 << 10;
constexpr int kKeysPerRestart = 16;
// Keys that share their starts take more room once read. Beyond this factor, it is a trick.
constexpr size_t kMostGrowth = 64;

void RequireIntact(bool condition, const char* problem) {
  if (!condition) Throw(Code::kDataLoss, problem);
}

// Entries that leave out what their key shares with the one before, except at restarts, and then
// the offsets and the number of those.
class BlockWriter {
 public:
  size_t size() const { return bytes_.size(); }

  void Add(std::string_view key, std::string_view value) {
    size_t shared = 0;
    if (count_++ % kKeysPerRestart) {
      shared = std::ranges::mismatch(key, previous_).in1 - key.begin();
    } else {
      restarts_ += BytesOf<uint32_t>(bytes_.size());
    }
    AppendVarint(bytes_, shared);
    AppendVarint(bytes_, key.size() - shared);
    AppendVarint(bytes_, value.size());
    (bytes_ += key.substr(shared)) += value;
    previous_ = key;
  }

  // Appends the block to `file`, starts anew, and returns where the block lies.
  std::string Finish(std::string& file) {
    if (restarts_.empty()) restarts_ = BytesOf<uint32_t>(0);
    (bytes_ += restarts_) += BytesOf<uint32_t>(restarts_.size() / 4);
    std::string place;
    AppendVarint(place, file.size());
    AppendVarint(place, bytes_.size());
    bytes_ += '\0';  // Not compressed.
    (file += bytes_) += BytesOf(Masked(Checksum(bytes_)));
    *this = {};
    return place;
  }

 private:
  std::string bytes_;
  std::string restarts_;
  std::string_view previous_;
  int count_ = 0;
};

// Adds the entries of the block that the front of `place` points to.
void ReadBlock(std::string_view file, std::string_view& place, SortedTable& table) {
  TakeBytes(file, TakeVarint(place));
  std::string_view block = TakeBytes(file, TakeVarint(place));
  const std::string_view compression = TakeBytes(file, 1);
  RequireIntact(TakeBytes(file, 4) == BytesOf(Masked(Checksum(compression, Checksum(block)))),
                "a block fails its checksum");
  RequireIntact(compression[0] == 0, "it is compressed, as no checkpoint's index is");
  uint32_t restarts = 0;
  if (block.size() >= 4) std::memcpy(&restarts, block.end() - 4, 4);
  RequireIntact(restarts < block.size() / 4, "a block is too short");
  block.remove_suffix((restarts + size_t{1}) * 4);
  size_t room = block.size() * kMostGrowth;
  for (std::string key; !block.empty();) {
    const uint64_t shared = TakeVarint(block), added = TakeVarint(block), size = TakeVarint(block);
    RequireIntact(shared <= key.size() && shared <= room, "a key is too long");
    room -= shared;
    key.resize(shared);
    key += TakeBytes(block, added);
    RequireIntact(table.empty() || table.rbegin()->first < key, "its keys are out of order");
    table.emplace_hint(table.end(), key, TakeBytes(block, size));
  }
}

}  // namespace

uint64_t TakeVarint(std::string_view& bytes) {
  uint64_t number;
  RequireIntact(TakeVarint(bytes, number), "a number is too long, or runs past the end");
  return number;
}

std::string_view TakeBytes(std::string_view& bytes, uint64_t count) {
  RequireIntact(count <= bytes.size(), "a length runs past the end");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

std::string EncodeTable(const SortedTable& table) {
  std::string file;
  BlockWriter block, index;
  for (const auto& [key, value] : table) {
    block.Add(key, value);
    if (block.size() >= kBlockSize || &key == &table.rbegin()->first) {
      index.Add(key, block.Finish(file));
    }
  }
  std::string footer = BlockWriter().Finish(file);  // There are no blocks of metadata.
  footer += index.Finish(file);
  footer.resize(kFooterSize - sizeof kMagic);
  return (file += footer) += BytesOf(kMagic);
}

SortedTable DecodeTable(std::string_view bytes) {
  RequireIntact(bytes.size() >= kFooterSize && bytes.ends_with(BytesOf(kMagic)),
                "it is truncated, or is no checkpoint's index");
  std::string_view footer = bytes.substr(bytes.size() - kFooterSize, kFooterSize - sizeof kMagic);
  SortedTable metadata, index, table;
  ReadBlock(bytes, footer, metadata);
  ReadBlock(bytes, footer, index);
  RequireIntact(footer.find_first_not_of('\0') == footer.npos, "its footer is altered");
  for (const auto& entry : index) {
    std::string_view place = entry.second;
    const size_t before = table.size();
    ReadBlock(bytes, place, table);
    // One could otherwise be listed, and its checksum taken, any number of times.
    RequireIntact(table.size() > before, "a block is empty");
  }
  return table;
}

}  // namespace rillflow
