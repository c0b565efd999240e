// An input is two bytes of options and a text, which is read as one record, as a file of records,
// and as a file of lines.
#include "tensorflow/core/data/file_stages.h"
#include "tensorflow/core/ops/strings/number_text.h"
#include "tensorflow/core/runtime/apply.h"
#include "tensorflow/fuzzing/target.h"

namespace rillflow::fuzzing {
namespace {

constexpr char kPath[] = "ram://rows.csv";

// The three highest bits choose the delimiter.
enum { kHeader = 1, kNoQuotes = 2, kSelects = 4, kExcludes = 8, kRequires = 16 };

// Each two bits of `columns` add one. Zero makes one column of text.
data::CsvFormat FormatOf(uint8_t options, uint8_t columns) {
  constexpr DType kTypes[] = {DType::kString, DType::kFloat32, DType::kInt32, DType::kInt64};
  data::CsvFormat format = {.has_header = (options & kHeader) != 0,
                            .delimiter = ",;\t \"\n\r\xff"[options >> 5],
                            .has_quotes = !(options & kNoQuotes),
                            .missing_value = "NA",
                            .parse = ParseElement};
  do {
    if (options & kSelects) format.selected.push_back(2 * format.defaults.size());
    format.defaults.push_back(Tensor::Zeros(kTypes[columns % 4], {options & kRequires ? 0 : 1}));
  } while (columns /= 4);
  if (options & kExcludes && format.selected.empty()) format.excluded = {1};
  return format;
}

void DecodeRecord(std::string_view text, const data::CsvFormat& format) {
  Values inputs = {Value(Tensor::String(std::string(text)))};
  for (const Tensor& fallback : format.defaults) inputs.push_back(Value(fallback));
  Apply("DecodeCSV", inputs,
        {{"field_delim", std::string(1, format.delimiter)},
         {"use_quote_delim", format.has_quotes},
         {"na_value", format.missing_value},
         {"select_cols", format.selected}});
}

bool Run(std::string_view text) {
  const uint8_t options = TakeOptions(text);
  const data::CsvFormat format = FormatOf(options, TakeOptions(text));
  Accepts([&] { DecodeRecord(text, format); });
  files::WriteFile(kPath, text);
  const data::Files files = {{kPath}, files::Compression::kNone, 1};
  if (options & kRequires) Accepts([&] { data::SampleCsv(files, format, -1); });
  Contents components;
  for (const Tensor& fallback : format.defaults) components.push_back({fallback.dtype(), Shape()});
  const auto read = [&](data::Stage stage, const Contents& types) {
    return ReadAll(std::move(stage), types, text.size() + 3, [&](const data::Element& row) {
      Expect(Accepts([&] { data::CheckElement(row, types, "a row"); }), "a row has its types");
    });
  };
  if (options & kNoQuotes) read(data::TextLines(files), {{DType::kString, Shape()}});
  return read(data::CsvRecords(files, format), components);
}

std::vector<std::string> Seeds() {
  const auto seed = [](int options, int columns, const char* text) {
    return std::string{char(options), char(columns)} + text;
  };
  return {seed(0, 0b11100100, "text,-1.5e3, 7,9223372036854775807\n"),
          seed(kHeader, 0b0100, "\xef\xbb\xbfname,size\r\n\"a \"\"b\"\"\nc\",0x1p3\r\n\r\nNA,\r\n"),
          seed(kSelects | kRequires | 0x20, 0b1001, "inf;\"x;y\";+3;z"),
          seed(kExcludes | kNoQuotes | 0x40, 0b1100, "\"\t\t4\ra\tb\t5\r")};
}

const bool kRegistered = Register("csv", {Seeds, Run});

}  // namespace
}  // namespace rillflow::fuzzing
