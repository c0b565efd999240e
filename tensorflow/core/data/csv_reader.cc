// CSV files as RFC 4180 describes them, with any line ending, and with blank lines left out.
#include <algorithm>

#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/data/file_stages.h"
#include "tensorflow/core/data/workers.h"

namespace rillflow::data {
namespace {

constexpr int kEnd = -1;
// Even an empty field takes memory, so the limit on bytes is not enough.
constexpr int64_t kMostFields = 1 << 20;
// After a longer row the fields let go of their memory, or each column would keep its longest.
constexpr int64_t kLongestReused = 1 << 20;

bool IsBlank(std::string_view text) { return text.find_first_not_of(" \t") == std::string::npos; }

std::string Shown(std::string_view text) {
  return StrCat("'", text.substr(0, 60), text.size() > 60 ? "...'" : "'");
}

// Splits a stream into rows of fields.
class Rows {
 public:
  Rows(std::unique_ptr<files::InputStream> stream, const CsvFormat& format)
      : stream_(std::move(stream)), format_(format) {}

  // False at the end. A malformed row is read whole, and has a `flaw`.
  bool Read() {
    do {
      if (stream_->offset() - start_ > kLongestReused) fields.clear();
      first_line = line_, start_ = stream_->offset();
      count = 0, flaw = nullptr, has_quotes_ = false;
      if (Look() == kEnd) return false;
      while (ReadField() == static_cast<uint8_t>(format_.delimiter)) continue;
    } while (count == 1 && !has_quotes_ &&
             (fields[0].empty() || (format_.defaults.size() != 1 && IsBlank(fields[0]))));
    return true;
  }

  void Transfer(Archive& archive) {
    archive.Position(*stream_);
    archive.Number(line_, 0, INT64_MAX / 2);
  }
  const std::string& path() const { return stream_->path(); }
  std::span<const std::string> row() const { return std::span(fields).first(count); }

  // The first `count` are the row's. The others keep their memory for later rows.
  std::vector<std::string> fields;
  int64_t count = 0;
  int64_t first_line = 0;
  const char* flaw = nullptr;

 private:
  int Look() {
    const std::string_view bytes = stream_->Peek();
    return bytes.empty() ? kEnd : static_cast<uint8_t>(bytes[0]);
  }

  bool Take(char wanted) {
    if (Look() != wanted) return false;
    stream_->Consume(1);
    return true;
  }

  // Appends up to a quote, a line break or `stop`, which it consumes and returns.
  int AppendRun(std::string& field, char stop) {
    const char quote = format_.has_quotes ? '"' : '\n';
    while (true) {
      const std::string_view bytes = stream_->Peek();
      if (bytes.empty()) return kEnd;
      const auto end = std::ranges::find_if(
          bytes, [=](char c) { return c == stop || c == quote || c == '\n' || c == '\r'; });
      stream_->Consume(end - bytes.begin() + (end != bytes.end()));
      limit_.Check(*stream_, start_);
      field.append(bytes.begin(), end);
      if (end != bytes.end()) return static_cast<uint8_t>(*end);
    }
  }

  void ReadQuoted(std::string& field) {
    has_quotes_ = true;
    while (true) {
      const int found = AppendRun(field, '"');
      if (found == kEnd) return void(flaw = "a quoted field is never closed");
      if (found == '"' && !Take('"')) return;
      line_ += found == '\n' || (found == '\r' && Look() != '\n');
      field += static_cast<char>(found);
    }
  }

  // Returns what ended it.
  int ReadField() {
    if (count == kMostFields) {
      Throw(Code::kDataLoss, path(), ", line ", first_line, ": a row may have at most ",
            kMostFields, " fields");
    }
    if (count == fields.size()) fields.emplace_back();
    std::string& field = fields[count++];
    field.clear();
    const bool is_quoted = format_.has_quotes && Take('"');
    if (is_quoted) ReadQuoted(field);
    const size_t length = field.size();
    int found;
    while ((found = AppendRun(field, format_.delimiter)) == '"' && format_.has_quotes) {
      flaw =
          "a field that is not quoted has a quote inside; use_quote_delim=False takes it as text";
      field += '"';
    }
    if (is_quoted && field.size() > length) flaw = "a quote inside a quoted field must be doubled";
    if (found == '\r') Take('\n');
    line_ += found == '\r' || found == '\n';
    return found;
  }

  std::unique_ptr<files::InputStream> stream_;
  const CsvFormat& format_;
  const TextLimit limit_;
  int64_t line_ = 1;
  int64_t start_ = 0;
  bool has_quotes_ = false;
};

class CsvFile final : public Iterator {
 public:
  CsvFile(std::unique_ptr<files::InputStream> stream, const CsvFormat& format)
      : rows_(std::move(stream), format), format_(format) {
    if (!format.has_header) return;
    RF_REQUIRE(rows_.Read(), rows_.path(), " is empty, so it has no header");
    NoteFirstRow();
    // With numbers, the real header fails as a record. With text alone it would pass for one.
    const auto is_text = [](const Tensor& tensor) { return tensor.dtype() == DType::kString; };
    if (!title_.empty() && std::ranges::all_of(format.defaults, is_text))
      Fail("the header has only one name");
  }

  bool Next(Element& element) override {
    // A failure to read leaves nothing to go on with.
    if (std::exchange(is_lost_, true) || !rows_.Read()) return false;
    is_lost_ = false;
    if (++records_ == 1 && !format_.has_header) NoteFirstRow();
    if (rows_.flaw) Fail(rows_.flaw);
    const int64_t wanted = format_.defaults.size();
    columns_.clear();
    for (int64_t i = 0; i < rows_.count; ++i) {
      if (format_.selected.empty() ? !std::ranges::binary_search(format_.excluded, i)
                                   : std::ranges::binary_search(format_.selected, i)) {
        columns_.push_back(i);
      }
    }
    if (columns_.size() != wanted)
      Fail("Expect ", wanted, " fields but have ", columns_.size(), " in record");
    element.clear();
    for (int64_t i = 0; i < wanted; ++i)
      element.push_back(Convert(columns_[i], format_.defaults[i]));
    return true;
  }

  void Transfer(Archive& archive) override {
    is_lost_ = archive.Flag(is_lost_);
    archive.Number(records_, 0, INT64_MAX / 2);
    if (!is_lost_) rows_.Transfer(archive);
  }

 private:
  // Spreadsheets pad a title with empty cells. An unnamed index column is no title's.
  void NoteFirstRow() {
    if (format_.defaults.size() > 1 && std::ranges::all_of(rows_.row().subspan(1), IsBlank))
      title_ = rows_.fields[0];
  }

  Tensor Convert(int64_t column, const Tensor& fallback) const {
    const std::string& text = rows_.fields[column];
    if (text.empty() || text == format_.missing_value) {
      if (fallback.size() == 0) Fail("Field ", column, " is required but missing in record");
      return fallback.Reshaped({});
    }
    if (fallback.dtype() == DType::kString) return Tensor::String(text);
    Tensor number(fallback.dtype(), {});
    if (!format_.parse(text, number, 0))
      Fail("Field ", column, " in record is not a valid ", number.dtype(), ": ", Shown(text));
    return number;
  }

  // Another separator that would give the row enough fields, or zero.
  char LikelySeparator() const {
    for (char separator : {';', '\t', '|', ','}) {
      int64_t count = 0;
      for (const std::string& field : rows_.row()) count += std::ranges::count(field, separator);
      if (separator != format_.delimiter && count > 0 && count + 1 >= format_.defaults.size() &&
          (rows_.flaw || rows_.count != format_.defaults.size() || count + 1 == rows_.count)) {
        return separator;
      }
    }
    return 0;
  }

  std::string Advice() const {
    if (const char separator = LikelySeparator()) {
      return StrCat(". The fields seem to have another separator: try field_delim='",
                    separator == '\t' ? "\\t" : std::string(1, separator), "'");
    }
    if (!title_.empty() && records_ <= 8) {
      return StrCat(". The file seems to start with a title, ", Shown(title_),
                    ": remove the lines above the header");
    }
    return records_ == 1 && !format_.has_header ? ". If this is a header, pass header=True" : "";
  }

  template <typename... Args>
  [[noreturn]] void Fail(const Args&... message) const {
    Throw(Code::kInvalidArgument, rows_.path(), ", line ", rows_.first_line, ": ", message...,
          Advice());
  }

  Rows rows_;
  const CsvFormat& format_;
  std::string title_;
  std::vector<int64_t> columns_;
  int64_t records_ = 0;
  bool is_lost_ = false;
};

void CheckColumns(const Dims& columns, std::string_view name) {
  RF_REQUIRE((columns.empty() || columns[0] >= 0) &&
                 std::ranges::adjacent_find(columns, std::greater_equal()) == columns.end(),
             name, " must be increasing and not negative, but is ", StrJoin(columns));
}

}  // namespace

CsvSample SampleCsv(const Files& files, const CsvFormat& format, int64_t most_rows) {
  CsvSample sample;
  Rows rows(OpenText(files.paths.at(0), files), format);
  while (sample.lines.size() != most_rows && rows.Read()) {
    Poll();
    sample.lines.push_back(rows.first_line);
    sample.sizes.push_back(rows.flaw ? 0 : rows.count);
    if (!rows.flaw) sample.fields.insert(sample.fields.end(), rows.row().begin(), rows.row().end());
  }
  return sample;
}

Stage CsvRecords(Files files, CsvFormat format) {
  CheckColumns(format.selected, "select_cols");
  CheckColumns(format.excluded, "exclude_cols");
  RF_REQUIRE(format.selected.empty() || format.excluded.empty(),
             "select_cols and exclude_cols cannot both be given");
  RF_REQUIRE(format.selected.empty() || format.selected.size() == format.defaults.size(),
             "there are ", format.selected.size(), " select_cols, but ", format.defaults.size(),
             " record_defaults");
  RF_REQUIRE(!format.defaults.empty(), "record_defaults must not be empty");
  for (const Tensor& fallback : format.defaults) {
    RF_REQUIRE(fallback.rank() <= 1 && fallback.size() <= 1,
               "a column has at most one default, but one has ", fallback);
  }
  std::vector<std::string> paths = std::move(files.paths);
  return EachFile(std::move(paths), [=](const std::string& path) {
    return std::make_unique<CsvFile>(OpenText(path, files), format);
  });
}

}  // namespace rillflow::data
