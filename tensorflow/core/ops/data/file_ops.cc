// The ops that read datasets from files, and write them there.
#include "tensorflow/core/data/file_stages.h"
#include "tensorflow/core/formats/records/records.h"
#include "tensorflow/core/ops/data/family.h"
#include "tensorflow/core/ops/strings/number_text.h"

namespace rillflow::data {
namespace {

Files FilesOf(Given a) {
  const Tensor& paths = a.Get("filenames");
  RF_REQUIRE(paths.rank() <= 1, "filenames must be a scalar or a vector, but is ", paths);
  const int64_t size = a.Int("buffer_size");
  RF_REQUIRE(size >= 0 || size == kAutotune, "buffer_size must not be negative, but is ", size);
  return {{paths.data<std::string>(), paths.data<std::string>() + paths.size()},
          files::CompressionFromName(a.Text("compression_type")),
          size == kAutotune ? 0 : size};
}

char DelimiterOf(Given a) {
  const std::string& delimiter = a.Text("field_delim");
  RF_REQUIRE(delimiter.size() == 1, "field_delim must be one byte, but is '", delimiter, "'");
  return delimiter[0];
}

void SampleCsvCpu(KernelContext& context) {
  const Arguments a(context);
  CsvSample sample = SampleCsv(
      {{a.Text("filename")}, files::CompressionFromName(a.Text("compression_type"))},
      {.delimiter = DelimiterOf(a), .has_quotes = a.Int("use_quote_delim") != 0}, a.Int("count"));
  context.set_output(0, Tensor::Ints(sample.lines, DType::kInt64));
  context.set_output(1, Tensor::Ints(sample.sizes, DType::kInt64));
  const Tensor& fields = context.AllocateOutput(2, {std::ssize(sample.fields)});
  std::move(sample.fields.begin(), sample.fields.end(), fields.mutable_data<std::string>());
}

Stage CsvOf(Given a) {
  return CsvRecords(FilesOf(a), {.has_header = a.Int("header") != 0,
                                 .delimiter = DelimiterOf(a),
                                 .has_quotes = a.Int("use_quote_delim") != 0,
                                 .missing_value = a.Text("na_value"),
                                 .defaults = a.List("record_defaults"),
                                 .selected = a.Get("select_cols").ToInts(),
                                 .excluded = a.Get("exclude_cols").ToInts(),
                                 .parse = ParseElement});
}

Store StoreOf(Given a) {
  std::string compression = a.attr("compression").as_string();
  if (compression == "SNAPPY")
    Throw(Code::kUnimplemented, "SNAPPY compression is not supported. Use GZIP, or none");
  if (compression == "AUTO" || compression == "NONE") compression.clear();
  Store store{a.Text("path"), files::CompressionFromName(compression)};
  if (a.has("shard_func_other_args"))
    store.shard_of.emplace(a.Callable("shard_func", "shard_func_other_args"));
  if (a.has("reader_func_other_args"))
    store.join_shards.emplace(a.Callable("reader_func", "reader_func_other_args"));
  return store;
}

Stage SnapshotOf(Given a) {
  const auto store_under = [&](std::string_view prefix) {
    Store store = StoreOf(a);
    store.directory = files::JoinPath(a.attr(prefix).as_string(), store.directory);
    return store;
  };
  std::optional<uint64_t> hash;
  if (a.attr("hash_valid").as_bool()) hash = a.attr("hash").as_int();
  return Snapshot(a.Input(), store_under("reader_prefix"), store_under("writer_prefix"), hash);
}

void SaveCpu(KernelContext& context) {
  const Arguments arguments(context);
  Store store = StoreOf(arguments);
  if (!context.attr("use_shard_func").as_bool()) store.shard_of.reset();
  Save(arguments.Input(), store);
}

void WriteRecordsCpu(KernelContext& context) {
  const Arguments arguments(context);
  RecordWriter writer(arguments.Text("filename"),
                      files::CompressionFromName(arguments.Text("compression_type")));
  Input input(arguments.Input());
  const Contents record = {{DType::kString, Shape()}};
  for (Element element; input.Next(element);) {
    CheckElement(element, record, "a record");
    writer.Write(*element[0].data<std::string>());
  }
  writer.Close();
}

OpDef& FileDatasetOp(std::string_view head, Stage (*make)(Given)) {
  return DatasetOp(head, make).Traits(kDistinct | kDoesIo);
}

RF_OP_FAMILY(FileDatasets) {
  constexpr char kRest[] =
      "(filenames: string, compression_type: string, buffer_size: int64; metadata: string = ''";
  FileDatasetOp(StrCat("TFRecordDataset", kRest), [](Given a) { return Records(FilesOf(a)); });
  FileDatasetOp(StrCat("TextLineDataset", kRest), [](Given a) { return TextLines(FilesOf(a)); });
  FileDatasetOp(
      "FixedLengthRecordDatasetV2(filenames: string, header_bytes: int64, record_bytes: int64, "
      "footer_bytes: int64, buffer_size: int64, compression_type: string; metadata: string = ''",
      [](Given a) {
        return FixedLengthRecords(FilesOf(a), a.Int("header_bytes"), a.Int("record_bytes"),
                                  a.Int("footer_bytes"));
      });
  FileDatasetOp(
      "CSVDatasetV2(filenames: string, compression_type: string, buffer_size: int64, header: bool, "
      "field_delim: string, use_quote_delim: bool, na_value: string, select_cols: int64, "
      "record_defaults: *output_types, exclude_cols: int64; output_shapes: list(shape)",
      CsvOf)
      .Types("output_types", kReal | DType::kString);
  FileDatasetOp("CacheDatasetV2(input_dataset: variant, filename: string, cache: resource; OUTPUTS",
                [](Given a) {
                  const std::string& prefix = a.Text("filename");
                  return prefix.empty() ? MemoryCache(a.Input()) : FileCache(a.Input(), prefix);
                });
  FileDatasetOp(
      "LoadDataset(path: string, reader_func_other_args: *Treader_func_args; "
      "output_types: list(type), output_shapes: list(shape), compression: string = '', "
      "reader_func: func",
      [](Given a) { return Load(StoreOf(a), a.Components()); });
  FileDatasetOp(
      "SnapshotDatasetV2(input_dataset: variant, path: string, "
      "reader_func_other_args: *Treader_func_args, shard_func_other_args: *Tshard_func_args; "
      "compression: string = '', reader_func: func, shard_func: func, "
      "reader_prefix: string = '', writer_prefix: string = '', hash_valid: bool = false, "
      "hash: int = 0, OUTPUTS",
      SnapshotOf);

  Op("_SampleCsv(filename: string, compression_type: string, field_delim: string, "
     "use_quote_delim: bool, count: int64) -> lines: int64, sizes: int64, fields: string")
      .Traits(kDistinct | kDoesIo)
      .Shape([](ShapeContext&) {})
      .Cpu(SampleCsvCpu)
      .NoGrad();
  Op("SaveDataset(input_dataset: variant, path: string, shard_func_other_args: *Tshard_func_args; "
     "compression: string = '', shard_func: func, use_shard_func: bool = true)")
      .Traits(kStateful | kDoesIo | kMayBlock)
      .Shape(ScalarOutputs)
      .Cpu(SaveCpu)
      .NoGrad();
  Op("DatasetToTFRecord(input_dataset: variant, filename: string, compression_type: string)")
      .Traits(kStateful | kDoesIo | kMayBlock)
      .Shape(ScalarOutputs)
      .Cpu(WriteRecordsCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow::data
