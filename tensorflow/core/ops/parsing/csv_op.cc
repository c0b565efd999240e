// One CSV record in each string.
#include <algorithm>

#include "tensorflow/core/ops/strings/each_string.h"
#include "tensorflow/core/ops/strings/number_text.h"

namespace rillflow {
namespace {

void CsvShape(ShapeContext& context) {
  RF_REQUIRE(context.num_inputs() > 1, "there must be at least one default");
  RF_REQUIRE(context.attr("field_delim").as_string().size() == 1,
             "field_delim must be one byte, but is ", context.attr("field_delim"));
  const Dims selected = context.attr("select_cols").as_ints();
  RF_REQUIRE(selected.empty() || selected.size() == context.num_outputs(), "select_cols has ",
             selected.size(), " columns, but there are ", context.num_outputs(), " defaults");
  for (size_t i = 0; i < selected.size(); ++i) {
    RF_REQUIRE(selected[i] > (i > 0 ? selected[i - 1] : -1),
               "select_cols must rise strictly from 0 or more, but is ", StrJoin(selected));
  }
  for (int i = 0; i < context.num_outputs(); ++i) {
    const Shape& shape = context.shape(i + 1);
    RF_REQUIRE(shape.rank() <= 1 && shape.num_elements() <= 1,
               "a default must be one value or none, but that of field ", i, " has shape ", shape);
    context.set_output_shape(i, context.shape(0));
  }
}

class CsvReader {
 public:
  explicit CsvReader(KernelContext& context)
      : context_(context),
        delimiter_(context.attr("field_delim").as_string()[0]),
        uses_quotes_(context.attr("use_quote_delim").as_bool()),
        missing_(context.attr("na_value").as_string()),
        selected_(context.attr("select_cols").as_ints()) {
    for (int i = 0; i < context.num_outputs(); ++i) outputs_.push_back(context.output(i));
  }

  void Read(int64_t record) const {
    std::string_view line = context_.input(0).data<std::string>()[record];
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    while (!line.empty() && IsLineBreak(line.back())) line.remove_suffix(1);
    // Nothing is stored until the number of fields is known to be right, as that is the better
    // clue.
    SmallVector<Field, 32> fields;
    std::string_view rest = line;
    for (int64_t column = 0; !line.empty(); ++column) {
      const Field field = TakeField(rest, record);
      if (selected_.empty() || column == selected_[fields.size()]) fields.push_back(field);
      if (rest.empty() || (!selected_.empty() && fields.size() == selected_.size())) break;
      rest.remove_prefix(1);
    }
    RF_REQUIRE(fields.size() == outputs_.size(), "Expect ", outputs_.size(), " fields but have ",
               fields.size(), " in record ", record, ": ", Quoted(line), Advice(line));
    for (size_t i = 0; i < fields.size(); ++i) Store(fields[i], i, record);
  }

 private:
  struct Field {
    std::string_view text;
    bool has_doubled_quotes = false;
  };

  bool IsLineBreak(char letter) const {
    return (letter == '\n' || letter == '\r') && letter != delimiter_;
  }

  std::string Advice(std::string_view line) const {
    for (char other : {',', ';', '\t', '|'}) {
      if (other != delimiter_ && std::ranges::count(line, other) + 1 == outputs_.size() &&
          outputs_.size() > 1) {
        return StrCat("; it seems to need field_delim=", Quoted({&other, 1}));
      }
    }
    return "";
  }

  // Leaves `rest` at the delimiter after the field, or empty.
  Field TakeField(std::string_view& rest, int64_t record) const {
    while (!rest.empty() && IsLineBreak(rest.front())) rest.remove_prefix(1);
    size_t end = 0;
    Field field;
    if (uses_quotes_ && rest.starts_with('"')) {
      for (end = rest.find('"', 1); end != rest.npos && rest.substr(end + 1).starts_with('"');) {
        field.has_doubled_quotes = true;
        end = rest.find('"', end + 2);
      }
      RF_REQUIRE(end != rest.npos, "a quoted field has no closing quote in record ", record);
      field.text = rest.substr(1, end++ - 1);
      RF_REQUIRE(end == rest.size() || rest[end] == delimiter_,
                 "a quote inside a quoted field must be doubled, in record ", record);
    } else {
      for (; end < rest.size() && rest[end] != delimiter_; ++end) {
        RF_REQUIRE(!(uses_quotes_ && rest[end] == '"') && !IsLineBreak(rest[end]),
                   "Unquoted fields cannot have quotes/CRLFs inside, but record ", record, " has ",
                   Quoted(rest));
      }
      field.text = rest.substr(0, end);
    }
    rest.remove_prefix(end);
    return field;
  }

  void Store(Field field, int index, int64_t record) const {
    std::string unescaped;
    if (field.has_doubled_quotes) {
      for (size_t i = 0; i < field.text.size(); i += 1 + (field.text[i] == '"')) {
        unescaped += field.text[i];
      }
      field.text = unescaped;
    }
    const Tensor& output = outputs_[index];
    if (!field.text.empty() && field.text != missing_) {
      RF_REQUIRE(ParseElement(field.text, output, record), "Field ", index, " in record ", record,
                 " is not a valid ", output.dtype(), ": ", Quoted(field.text));
      return;
    }
    const Tensor& fallback = context_.input(index + 1);
    RF_REQUIRE(fallback.size() == 1, "Field ", index, " is required but missing in record ",
               record);
    CopyElements(output.dtype(), fallback.data(),
                 output.mutable_data<char>() + record * DTypeSize(output.dtype()), 1);
  }

  const KernelContext& context_;
  const char delimiter_;
  const bool uses_quotes_;
  const std::string& missing_;
  const Dims selected_;
  SmallVector<Tensor, 8> outputs_;
};

void CsvCpu(KernelContext& context) {
  const CsvReader reader(context);
  const int64_t grain = GrainForCost(64 * context.num_outputs());
  ParallelFor(context.input(0).size(), grain, [&](int64_t begin, int64_t end) {
    for (int64_t record = begin; record < end; ++record) reader.Read(record);
  });
}

RF_OP_FAMILY(CsvRecords) {
  Op("DecodeCSV(records: string, record_defaults: *OUT_TYPE; field_delim: string = ',', "
     "use_quote_delim: bool = true, na_value: string = '', select_cols: list(int) = []) "
     "-> output: *OUT_TYPE")
      .Types("OUT_TYPE", kFullFloats | kIndices | DType::kString)
      .Shape(CsvShape)
      .Cpu(CsvCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
