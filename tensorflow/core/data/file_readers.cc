// Datasets of the records and lines of files.
#include <algorithm>

#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/data/file_stages.h"
#include "tensorflow/core/data/workers.h"
#include "tensorflow/core/formats/records/records.h"

namespace rillflow::data {
namespace {

using Stream = std::unique_ptr<files::InputStream>;

// Makes the element one string, using its memory again if nobody else holds it.
std::string& OnlyString(Element& element) {
  if (element.size() != 1 || element[0].dtype() != DType::kString || element[0].rank() != 0 ||
      !element[0].is_unshared()) {
    element.clear();
    element.emplace_back(DType::kString, Shape());
  }
  return *element[0].mutable_data<std::string>();
}

struct FileChain {
  bool Next(Element& element) {
    Poll();
    while (!reader || !reader->Next(element)) {
      reader = nullptr;
      if (opened == paths.size()) return false;
      reader = open(paths[opened++]);
    }
    return true;
  }
  void Transfer(Archive& archive) {
    const bool is_open = archive.Flag(reader != nullptr);
    archive.Number(opened, is_open, paths.size());
    if (!is_open) return;
    if (archive.is_reading()) reader = open(paths[opened - 1]);
    reader->Transfer(archive);
  }

  const std::vector<std::string>& paths;
  const std::function<IteratorPtr(const std::string&)>& open;
  int64_t opened = 0;
  IteratorPtr reader;
};

struct RecordFile {
  bool Next(Element& element) { return reader->Read(OnlyString(element)); }
  void Transfer(Archive& archive) { archive.Position(*reader); }

  std::unique_ptr<RecordReader> reader;
};

// A failure to read leaves nothing to go on with, which `is_lost` notes in these two.
struct LineFile {
  bool Next(Element& element) {
    if (std::exchange(is_lost, true)) return false;
    std::string& line = OnlyString(element);
    line.clear();
    const int64_t start = stream->offset();
    for (size_t end = std::string::npos; end == std::string::npos;) {
      const std::string_view bytes = stream->Peek();
      if (bytes.empty() && line.empty()) return false;
      if (bytes.empty()) break;
      end = bytes.find(ending);
      stream->Consume(std::min(end, bytes.size() - 1) + 1);
      limit.Check(*stream, start);
      line += bytes.substr(0, end);
    }
    if (line.find('\r') != std::string::npos) std::erase(line, '\r');
    is_lost = false;
    return true;
  }
  void Transfer(Archive& archive) {
    is_lost = archive.Flag(is_lost);
    if (!is_lost) archive.Position(*stream);
  }

  Stream stream;
  char ending;
  TextLimit limit;
  bool is_lost = false;
};

struct FixedLengthFile {
  // Reading stays a footer's length ahead, since a compressed file's length is not known.
  bool Next(Element& element) {
    if (std::exchange(is_lost, true)) return false;
    stream->Read(ahead, length + footer - ahead.size());
    if (ahead.size() == footer) return false;
    if (ahead.size() < length + footer) {
      Throw(code, "truncated record at ", stream->offset() - ahead.size(), " in ", stream->path(),
            ": only ", ahead.size(), " bytes are left for a record of ", length,
            " and a footer of ", footer);
    }
    OnlyString(element).assign(ahead, 0, length);
    ahead.erase(0, length);
    is_lost = false;
    return true;
  }
  void Transfer(Archive& archive) {
    is_lost = archive.Flag(is_lost);
    if (is_lost) return;
    archive.Position(*stream);
    archive.Text(ahead);
    RF_REQUIRE(ahead.size() <= footer, "the saved position has another footer_bytes");
  }

  Stream stream;
  size_t length, footer;
  Code code;
  std::string ahead;
  bool is_lost = false;
};

}  // namespace

Stage EachFile(std::vector<std::string> paths,
               std::function<IteratorPtr(const std::string&)> open) {
  return {kUnknownCount, [paths = std::move(paths), open = std::move(open)](const Settings&) {
            return Box(FileChain{paths, open});
          }};
}

TextLimit::TextLimit() : bytes_(MaxRecordBytes()) {}

void TextLimit::Fail(const files::InputStream& stream, int64_t start) const {
  Throw(Code::kDataLoss, "oversized record at ", start, " in ", stream.path(), ": the limit is ",
        bytes_, " bytes, which the environment variable ", kRecordLimitVariable, " raises");
}

Stream OpenText(const std::string& path, const Files& files) {
  // The first block must be long enough to show how lines end.
  const int64_t size = files.buffer_size == 0 ? 0 : std::max<int64_t>(files.buffer_size, 1 << 16);
  auto stream = std::make_unique<files::InputStream>(path, files.compression, size);
  const std::string_view start = stream->Peek();
  RF_REQUIRE(!start.starts_with("\xff\xfe") && !start.starts_with("\xfe\xff"), path,
             " is encoded as UTF-16 or UTF-32. Save it as UTF-8");
  RF_REQUIRE(!start.starts_with("\x1f\x8b\x08"), path, " seems to need compression_type='GZIP'");
  if (start.starts_with("\xef\xbb\xbf")) stream->Consume(3);
  return stream;
}

Stage Records(Files files) {
  std::vector<std::string> paths = std::move(files.paths);
  return EachFile(std::move(paths), [=](const std::string& path) {
    return Box(
        RecordFile{std::make_unique<RecordReader>(path, files.compression, files.buffer_size)});
  });
}

Stage TextLines(Files files) {
  std::vector<std::string> paths = std::move(files.paths);
  return EachFile(std::move(paths), [=](const std::string& path) {
    Stream stream = OpenText(path, files);
    const std::string_view start = stream->Peek();
    const bool has_only_returns =
        start.find('\n') == std::string::npos && start.find('\r') < start.size() - 1;
    return Box(LineFile{std::move(stream), has_only_returns ? '\r' : '\n'});
  });
}

Stage FixedLengthRecords(Files files, int64_t header, int64_t length, int64_t footer) {
  RF_REQUIRE(length > 0 && header >= 0 && footer >= 0,
             "record_bytes must be positive, and header_bytes and footer_bytes not negative, but "
             "they are ",
             length, ", ", header, " and ", footer);
  std::vector<std::string> paths = std::move(files.paths);
  return EachFile(std::move(paths), [=](const std::string& path) {
    auto stream = std::make_unique<files::InputStream>(path, files.compression, files.buffer_size);
    std::string skipped;
    RF_REQUIRE(stream->Read(skipped, header) == header, path, " is shorter than its header of ",
               header, " bytes");
    const bool is_plain = files.compression == files::Compression::kNone;
    return Box(FixedLengthFile{std::move(stream), size_t(length), size_t(footer),
                               is_plain ? Code::kInvalidArgument : Code::kDataLoss});
  });
}

}  // namespace rillflow::data
