// An input is a message whose fields describe a checkpoint at one of three depths. The deeper two
// get their checksums here.
#include "tensorflow/core/formats/checkpoint/bundle_reader.h"
#include "tensorflow/core/formats/checkpoint/bundle_writer.h"
#include "tensorflow/core/formats/checkpoint/sorted_table.h"
#include "tensorflow/core/formats/records/checksum.h"
#include "tensorflow/core/formats/wire.h"
#include "tensorflow/fuzzing/target.h"

namespace rillflow::fuzzing {
namespace {

constexpr char kPrefix[] = "ram://checkpoint";

// The index is a whole file, or the blocks of one with its own index last, or keys and values.
enum { kData = 1, kIndexFile, kBlock, kKey, kValue };

std::string TableOfBlocks(const std::vector<std::string_view>& blocks) {
  const std::string empty = EncodeTable({});
  std::string file, place;
  for (const std::string_view block : blocks) {
    AppendVarint(place = "", file.size());
    AppendVarint(place, block.size());
    const std::string stored = std::string(block) + '\0';
    (file += stored) += BytesOf(Masked(Checksum(stored)));
  }
  // An empty table starts with its block of metadata, and ends with the magic number.
  std::string footer;
  AppendVarint(footer, file.size());
  ((footer += '\x08') += place).resize(40);
  return file + empty.substr(0, 13) + footer + empty.substr(empty.size() - 8);
}

void WriteFiles(std::string_view input, std::string& data) {
  std::string_view index, key;
  std::vector<std::string_view> blocks;
  SortedTable table;
  try {
    WireField field = {};
    for (WireReader reader(input); reader.Next(field);) {
      if (field.Is(kData)) data = field.bytes;
      if (field.Is(kIndexFile)) index = field.bytes;
      if (field.Is(kBlock)) blocks.push_back(field.bytes);
      if (field.Is(kKey)) key = field.bytes;
      if (field.Is(kValue)) table.emplace(key, field.bytes);
    }
  } catch (const MalformedMessage&) {
    index = input;
  }
  const std::string encoded = EncodeTable(table);
  Expect(DecodeTable(encoded) == table, "a table survives writing and reading");
  files::WriteFile(DataPath(kPrefix, 0, 1), data);
  files::WriteFile(IndexPath(kPrefix), !index.empty()    ? std::string(index)
                                       : !blocks.empty() ? TableOfBlocks(blocks)
                                                         : encoded);
}

// Gives listed slices the entries that they lack, and entries of numbers their checksums.
void Mend(std::string_view data) {
  BundleIndex index = BundleIndex::Read(kPrefix);
  for (const auto& [name, entry] : std::map(index.entries)) {
    for (const TensorSlice& slice : entry.slices) {
      const int64_t size = MultiplyDims(slice.shape().num_elements(), sizeof(int32_t));
      index.entries.try_emplace(slice.Key(name), entry.dtype_number, slice.shape(), 0, 0, size);
    }
  }
  for (auto& [name, entry] : index.entries) {
    if (entry.dtype_number == static_cast<int>(DType::kString) || entry.offset > data.size())
      continue;
    entry.masked_checksum = Masked(Checksum(data.substr(entry.offset, entry.size)));
  }
  index.Write(kPrefix);
}

bool ReadTensors() {
  BundleReader reader(kPrefix);
  bool is_clean = true;
  for (const auto& [name, entry] : reader.entries()) {
    is_clean &= Accepts([&] {
      Expect(reader.Read(name).Clone().shape() == entry.shape, "a tensor has its entry's shape");
      TensorSlice part = TensorSlice::All(entry.shape);
      if (part.extents.empty()) return reader.Verify(name);
      part.extents.back() = {entry.shape.dim(-1) / 3, entry.shape.dim(-1) / 2};
      Expect(reader.Read(name, part).shape() == part.shape(), "a slice has its shape");
    });
  }
  return is_clean;
}

bool Run(std::string_view input) {
  std::string data;
  WriteFiles(input, data);
  bool is_clean = false;
  Accepts([&] {
    if ((is_clean = ReadTensors())) return;
    Mend(data);
    ReadTensors();
  });
  return is_clean;
}

std::vector<std::string> Seeds() {
  Tensor words(DType::kString, {2});
  words.mutable_data<std::string>()[0] = "some words";
  const Tensor numbers = Tensor::Ints(Dims{1, 2, 3, 4}).Reshaped({2, 2});
  const std::vector<std::pair<Tensor, const char*>> kinds[] = {
      {{numbers, ""}},
      {{words, ""}},
      {{Tensor::Scalar(DType::kBool, 1), ""}},
      {{numbers, "2 4 -:0,2"}, {numbers, "2 4 -:2,2"}},
      {{words, "4 0,2"}, {words, "4 2,2"}}};
  std::vector<std::string> seeds;
  for (const auto& parts : kinds) {
    BundleWriter writer(kPrefix);
    for (const auto& [tensor, slice] : parts) writer.Add("v", tensor, TensorSlice::Parse(slice));
    writer.Finish();
    const std::string data = Field(kData, files::ReadFile(DataPath(kPrefix, 0, 1)));
    const std::string index = files::ReadFile(IndexPath(kPrefix));
    seeds.push_back(data + Field(kIndexFile, index));
    // The footer says where the blocks of metadata and of the index lie, after the only other one.
    std::string_view footer = std::string_view(index).substr(index.size() - 48);
    uint64_t places[4];
    for (uint64_t& number : places) number = TakeVarint(footer);
    seeds.push_back(data + Field(kBlock, index.substr(0, places[0] - 5)) +
                    Field(kBlock, index.substr(places[2], places[3])));
    seeds.push_back(data);
    for (const auto& [key, value] : DecodeTable(index)) {
      seeds.back() += Field(kKey, key) + Field(kValue, value);
    }
  }
  return seeds;
}

const bool kRegistered = Register("checkpoint", {Seeds, Run, MutateMessage});

}  // namespace
}  // namespace rillflow::fuzzing
