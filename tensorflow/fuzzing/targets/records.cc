// An input is a byte of options and a TFRecord file.
#include "tensorflow/core/formats/records/records.h"

#include <cstring>

#include "tensorflow/core/data/file_stages.h"
#include "tensorflow/core/formats/records/checksum.h"
#include "tensorflow/core/formats/tensor_proto.h"
#include "tensorflow/fuzzing/target.h"

namespace rillflow::fuzzing {
namespace {

constexpr char kPath[] = "ram://records";

// The two lowest bits are the compression that the reader expects, and the three highest tell the
// size of its buffer.
enum { kMendsChecksums = 4, kCompresses = 8, kHoldsTensors = 16 };

// Returns the records that are whole.
std::vector<std::string> MendChecksums(std::string& file) {
  const auto seal = [&](size_t at, size_t size) {
    file.replace(at + size, 4, BytesOf(Masked(Checksum({&file[at], size}))));
  };
  std::vector<std::string> records;
  uint64_t length;
  for (size_t at = 0; at + 12 <= file.size(); at += 16 + length) {
    seal(at, 8);
    std::memcpy(&length, &file[at], 8);
    if (length > file.size() || at + 16 + length > file.size()) break;
    seal(at + 12, length);
    records.push_back(file.substr(at + 12, length));
  }
  return records;
}

bool Run(std::string_view input) {
  const uint8_t options = TakeOptions(input);
  const auto compression = static_cast<files::Compression>(options % 4 % 3);
  const auto added = options & kCompresses ? compression : files::Compression::kNone;
  std::string file(input);
  std::vector<std::string> written, read;
  if (options & kMendsChecksums) written = MendChecksums(file);
  files::OutputStream(kPath, false, added, {.window_bits = 9, .memory_level = 1}).Write(file);
  // Deflating shrinks by a factor of about 1,000 at most.
  const bool is_clean =
      ReadAll(data::Records({{kPath}, compression, 1 << 2 * (options >> 5)}),
              {{DType::kString, Shape()}}, 100 * file.size() + 3,
              [&](const data::Element& record) { read.push_back(*record[0].data<std::string>()); });
  Expect(!(options & kMendsChecksums) || added != compression || read == written,
         "whole records are read as they were written");
  for (size_t i = 0; options & kHoldsTensors && i < read.size(); ++i) {
    try {
      ParseTensor(read[i]).Clone();
    } catch (const Error&) {  // A short message may stand for a tensor of any size.
      return false;
    }
  }
  return is_clean;
}

std::vector<std::string> Seeds() {
  std::vector<std::string> seeds;
  for (const char compression : {0, 1, 2}) {
    RecordWriter writer(kPath, static_cast<files::Compression>(compression));
    writer.Write(SerializeTensor(Tensor::Ints(Dims{1, 2, 3})));
    writer.Flush();
    writer.Write(SerializeTensor(Tensor::String("a record")));
    writer.Close();
    seeds.push_back(char(compression | 0x60) + files::ReadFile(kPath));
  }
  for (const int options :
       {kMendsChecksums | kHoldsTensors, kMendsChecksums | kCompresses | 0x42}) {
    seeds.push_back(char(options) + seeds[0].substr(1));
  }
  return seeds;
}

const bool kRegistered = Register("tfrecord", {Seeds, Run});

}  // namespace
}  // namespace rillflow::fuzzing
