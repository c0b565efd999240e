// The kinds of dataset that read and write files. After an error, a reader goes on with the next
// record that it can find, which may be in the next file.
#pragma once

#include "tensorflow/core/data/stages.h"
#include "tensorflow/core/platform/file_streams.h"

namespace rillflow::data {

struct Files {
  std::vector<std::string> paths;
  files::Compression compression = files::Compression::kNone;
  // Zero is the default.
  int64_t buffer_size = 0;
};

// file_readers.cc
// The elements of what `open` gives for each path in turn.
Stage EachFile(std::vector<std::string> paths, std::function<IteratorPtr(const std::string&)> open);
Stage Records(Files files);
Stage TextLines(Files files);
Stage FixedLengthRecords(Files files, int64_t header, int64_t length, int64_t footer);
// Passes over a byte-order mark, and refuses a file that plainly holds no UTF-8 text.
std::unique_ptr<files::InputStream> OpenText(const std::string& path, const Files& files);

// Keeps a missing line break or closing quote from filling the memory.
class TextLimit {
 public:
  TextLimit();
  // For a line or a row that began at `start`.
  void Check(const files::InputStream& stream, int64_t start) const {
    if (stream.offset() - start > bytes_) Fail(stream, start);
  }

 private:
  [[noreturn]] void Fail(const files::InputStream& stream, int64_t start) const;

  int64_t bytes_;
};

// csv_reader.cc
struct CsvFormat {
  bool has_header = false;
  char delimiter = ',';
  bool has_quotes = true;
  std::string missing_value;
  // One for each component. An empty one makes its column required.
  Element defaults;
  // Increasing column numbers. At least one of the two is empty.
  Dims selected, excluded;
  // Sets element i of a numeric tensor, or returns false.
  bool (*parse)(std::string_view text, const Tensor& to, int64_t i) = nullptr;
};
Stage CsvRecords(Files files, CsvFormat format);
// The first rows of the first file as text, or with -1 all. A malformed row has no fields.
struct CsvSample {
  std::vector<int64_t> lines, sizes;
  std::vector<std::string> fields;
};
CsvSample SampleCsv(const Files& files, const CsvFormat& format, int64_t most_rows);

// stored.cc
struct Store {
  std::string directory;
  files::Compression compression = files::Compression::kNone;
  // Gives an element's shard. Without it there is one.
  std::optional<ElementFunction> shard_of;
  // Makes one dataset of a dataset of shards.
  std::optional<ElementFunction> join_shards;
};
void Save(const DatasetRef& input, const Store& store);
Stage Load(const Store& store, const Contents& components);
// These two write during the first whole pass, and read during later ones. A snapshot lies in a
// folder that is named by `hash`, or else by the input's fingerprint.
Stage Snapshot(DatasetRef input, Store reading, Store writing, std::optional<uint64_t> hash);
Stage FileCache(DatasetRef input, const std::string& prefix);

}  // namespace rillflow::data
