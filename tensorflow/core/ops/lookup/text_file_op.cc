// Filling a table from the lines of a file.
#include <mutex>

#include "tensorflow/core/ops/lookup/table.h"
#include "tensorflow/core/ops/strings/each_string.h"
#include "tensorflow/core/ops/strings/number_text.h"
#include "tensorflow/core/platform/file_streams.h"

namespace rillflow {
namespace {

constexpr int64_t kWholeLine = -2;
constexpr int64_t kLineNumber = -1;

void TextFileShape(ShapeContext& context) {
  WithRank(context.shape(0), 0, "table_handle");
  WithRank(context.shape(1), 0, "filename");
  for (const char* name : {"key_index", "value_index"}) {
    RF_REQUIRE(context.attr(name).as_int() >= kWholeLine, name, " must be at least -2, but is ",
               context.attr(name));
  }
  RF_REQUIRE(context.attr("delimiter").as_string().size() == 1,
             "the delimiter must be one byte, but is ", context.attr("delimiter"));
}

// All lines if `wanted` is negative.
std::vector<std::string> ReadLines(const std::string& path, int64_t wanted) {
  RF_REQUIRE(!path.empty(), "the filename must not be empty");
  files::InputStream stream(path);
  std::vector<std::string> lines;
  for (std::string line; std::ssize(lines) != wanted && stream.ReadLine(line);) {
    std::erase_if(line, [](char letter) { return letter == '\n' || letter == '\r'; });
    RF_REQUIRE(!line.empty(), "Invalid content in ", path, ": line ", lines.size() + 1,
               " is empty");
    lines.push_back(line);
  }
  RF_REQUIRE(wanted < 0 || std::ssize(lines) == wanted, "Invalid vocab_size: it is ", wanted,
             ", but ", path, " has ", lines.size(), " lines");
  return lines;
}

Tensor ReadColumn(const KernelContext& context, const std::vector<std::string>& lines,
                  int64_t index, DType dtype) {
  const std::string& path = *context.input(1).data<std::string>();
  const char delimiter = context.attr("delimiter").as_string()[0];
  const uint64_t offset = context.attr("offset").as_int();
  RF_REQUIRE(index != kLineNumber || dtype == DType::kInt64, "line numbers are int64, not ", dtype);
  const Tensor column(dtype, {std::ssize(lines)});
  for (size_t i = 0; i < lines.size(); ++i) {
    if (index == kLineNumber) {
      column.mutable_data<int64_t>()[i] = i + offset;
      continue;
    }
    std::string_view field = lines[i];
    for (int64_t skipped = 0; skipped < index; ++skipped) {
      const size_t end = field.find(delimiter);
      RF_REQUIRE(end != field.npos, "Invalid number of columns in ", path, ": line ", i + 1,
                 " has ", skipped + 1, ", but column ", index, " is wanted");
      field.remove_prefix(end + 1);
    }
    if (index != kWholeLine) field = field.substr(0, field.find(delimiter));
    RF_REQUIRE(ParseElement(field, column, i), "the field ", Quoted(field), " in line ", i + 1,
               " of ", path, " is not a valid ", dtype);
    // TensorFlow shifts int32 fields too, but no others.
    if (dtype == DType::kInt32) column.mutable_data<uint32_t>()[i] += offset;
  }
  return column;
}

void TextFileCpu(KernelContext& context) {
  Table& table = Table::From(context.input(0));
  RF_REQUIRE(table.is_static(), "only a static table can be filled from a file");
  const std::vector<std::string> lines =
      ReadLines(*context.input(1).data<std::string>(), context.attr("vocab_size").as_int());
  const Tensor keys =
      ReadColumn(context, lines, context.attr("key_index").as_int(), table.key().dtype);
  const Tensor values =
      ReadColumn(context, lines, context.attr("value_index").as_int(), table.value().dtype);
  const std::lock_guard lock(table.mutex);
  // Several nodes of a graph may each fill a table that they share.
  if (!table.is_initialized()) table.Import(keys, values);
}

RF_OP_FAMILY(TableFiles) {
  Op("InitializeTableFromTextFileV2(table_handle: resource, filename: string; key_index: int, "
     "value_index: int, vocab_size: int = -1, delimiter: string = '\t', offset: int = 0)")
      .Traits(kStateful | kDoesIo | kMayBlock)
      .Shape(TextFileShape)
      .Cpu(TextFileCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
