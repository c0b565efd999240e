// Datasets that are kept in files, as a TFRecord with a TensorProto for each component.
//
// A store is TensorFlow's layout: <run>/<shard>.shard/<part>.snapshot, and snapshot.metadata, which
// names the run and is written last.
#include <chrono>
#include <map>
#include <random>

#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/data/file_stages.h"
#include "tensorflow/core/formats/message_arena.h"
#include "tensorflow/core/formats/records/records.h"
#include "tensorflow/core/formats/tensor_proto.h"
#include "tensorflow/core/protobuf/snapshot.upb.h"

#define METADATA(function) tensorflow_data_experimental_SnapshotMetadataRecord_##function

namespace rillflow::data {
namespace {

using files::JoinPath;

constexpr char kMetadataName[] = "snapshot.metadata";
constexpr int kFormatVersion = 2;

std::string RandomName() {
  std::random_device device;
  return StrCat(uint64_t{device()} << 31 ^ device());
}

void WriteElement(RecordWriter& writer, const Element& element) {
  for (const Tensor& tensor : element) {
    if (tensor.dtype() != DType::kVariant) {
      writer.Write(SerializeTensor(tensor));
      continue;
    }
    Archive archive;
    Element one = {tensor};
    archive.Tensors(one);
    writer.Write(archive.written());
  }
}

struct ElementFile {
  bool Next(Element& element) {
    element.clear();
    // All of a damaged element is read, or the next would start among its components.
    std::exception_ptr failure;
    for (const TensorType& component : components) {
      try {
        if (!reader->Read(record)) {
          if (element.empty() && !failure) return false;
          Throw(Code::kDataLoss, path, " ends inside an element, or has elements of another type");
        }
        Element one;
        if (component.dtype == DType::kVariant) {
          Archive(record).Tensors(one);
        } else {
          one.push_back(ParseTensor(record));
        }
        element.insert(element.end(), one.begin(), one.end());
      } catch (const Error&) {
        if (!failure) failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
    CheckElement(element, components, path);
    return true;
  }
  void Transfer(Archive& archive) { archive.Position(*reader); }

  std::unique_ptr<RecordReader> reader;
  const std::string& path;
  const Contents& components;
  std::string record;
};

DatasetRef Unnamed(Stage stage, const Contents& components) {
  return MakeRef<Dataset>(std::move(stage), components, Recipe{.op = &GetOp("LoadDataset")});
}

DatasetRef ElementsIn(std::vector<std::string> paths, files::Compression compression,
                      const Contents& components) {
  const auto open = [=](const std::string& path) {
    return Box(ElementFile{std::make_unique<RecordReader>(path, compression), path, components});
  };
  return Unnamed(EachFile(std::move(paths), open), components);
}

// Writes to a draft, which goes away unless it is committed.
class Sink {
 public:
  explicit Sink(std::string draft) : draft_(std::move(draft)) {}
  virtual ~Sink() {
    try {
      if (!draft_.empty()) files::RemoveTree(draft_);
    } catch (const Error&) {
      // Nothing reads a draft that is left behind.
    }
  }
  virtual void Write(const Element& element) = 0;
  virtual void Commit() = 0;

 protected:
  std::string draft_;
};

class FileSink final : public Sink {
 public:
  explicit FileSink(const std::string& path)
      : Sink(StrCat(path, ".", RandomName(), ".partial")), path_(path), writer_(draft_) {}

  void Write(const Element& element) override { WriteElement(writer_, element); }
  void Commit() override {
    writer_.Close();
    files::Sync(draft_);
    files::Rename(draft_, path_);
    draft_.clear();
  }

 private:
  std::string path_;
  RecordWriter writer_;
};

class StoreSink final : public Sink {
 public:
  StoreSink(const Store& store, const Contents& components)
      : Sink(JoinPath(store.directory, RandomName())), store_(store), components_(components) {
    files::MakeDirectories(draft_);
  }

  void Write(const Element& element) override {
    const int64_t shard =
        store_.shard_of ? store_.shard_of->Scalar(element, DType::kInt64, "shard_func").IntAt(0)
                        : 0;
    std::unique_ptr<RecordWriter>& writer = writers_[shard];
    if (!writer) {
      std::string name = StrCat(static_cast<uint64_t>(shard));
      name.insert(0, std::max<int>(8 - name.size(), 0), '0');
      const std::string folder = JoinPath(draft_, name + ".shard");
      files::MakeDirectories(folder);
      paths_.push_back(JoinPath(folder, "00000000.snapshot"));
      writer = std::make_unique<RecordWriter>(paths_.back(), store_.compression);
    }
    WriteElement(*writer, element);
    ++count_;
  }

  void Commit() override {
    for (auto& [shard, writer] : writers_) writer->Close();
    for (const std::string& path : paths_) files::Sync(path);
    MessageArena arena;
    auto* metadata = Allocated(METADATA(new)(arena.get()));
    const std::string run = files::BaseName(draft_);
    METADATA(set_run_id)(metadata, ToField(run));
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    METADATA(set_creation_timestamp)(metadata, now / std::chrono::microseconds(1));
    METADATA(set_version)(metadata, kFormatVersion);
    for (const TensorType& component : components_)
      Allocated(METADATA(add_dtype)(metadata, static_cast<int>(component.dtype), arena.get()));
    METADATA(set_num_elements)(metadata, count_);
    METADATA(set_finalized)(metadata, true);
    size_t size;
    const char* bytes = Allocated(METADATA(serialize)(metadata, arena.get(), &size));
    files::WriteFileAtomically(JoinPath(store_.directory, kMetadataName), {bytes, size});
    draft_.clear();
  }

 private:
  const Store store_;
  const Contents components_;
  std::map<int64_t, std::unique_ptr<RecordWriter>> writers_;
  std::vector<std::string> paths_;
  int64_t count_ = 0;
};

struct Persistence {
  // Null while there is no complete copy.
  std::function<DatasetRef()> find;
  std::function<std::unique_ptr<Sink>()> create;
};

class PersistingIterator final : public Iterator {
 public:
  PersistingIterator(DatasetRef source, const Persistence& persistence, const Settings& settings)
      : source_(std::move(source)), persistence_(persistence), settings_(settings) {}

  bool Next(Element& element) override {
    if (!std::exchange(has_begun_, true)) {
      const DatasetRef copy = persistence_.find();
      if (!copy) sink_ = persistence_.create();
      input_ = Input(copy ? copy : source_, settings_);
    }
    const bool found = input_.Next(element);
    // A failure to write discards the copy.
    if (std::unique_ptr<Sink> sink = std::move(sink_)) {
      if (found) sink->Write(element);
      if (found && ++written_ != source_->cardinality()) {
        sink_ = std::move(sink);
      } else {
        sink->Commit();
      }
    }
    return found;
  }

  // A pass that is restored midway writes no copy, and leaves that to the next one.
  void Transfer(Archive& archive) override {
    has_begun_ = archive.Flag(has_begun_);
    if (!archive.Flag(input_.is_open())) return;
    const bool reads_source = archive.Flag(input_.dataset() == source_);
    if (archive.is_reading()) {
      const DatasetRef dataset = reads_source ? source_ : persistence_.find();
      if (!dataset) Throw(Code::kNotFound, "the files that this iterator was reading are gone");
      input_ = Input(dataset, settings_);
    }
    input_.Transfer(archive);
  }

 private:
  DatasetRef source_;
  const Persistence& persistence_;
  Settings settings_;
  bool has_begun_ = false;
  Input input_;
  std::unique_ptr<Sink> sink_;
  int64_t written_ = 0;
};

Stage Persisted(DatasetRef input, Persistence persistence) {
  return {input->cardinality(), [=](const Settings& settings) {
            return std::make_unique<PersistingIterator>(input, persistence, settings);
          }};
}

}  // namespace

void Save(const DatasetRef& dataset, const Store& store) {
  RF_REQUIRE(dataset->cardinality() != kInfinite, "an infinite dataset cannot be saved");
  StoreSink sink(store, dataset->components());
  Input input(dataset);
  for (Element element; input.Next(element);) sink.Write(element);
  sink.Commit();
}

Stage Load(const Store& store, const Contents& components) {
  const std::string path = JoinPath(store.directory, kMetadataName), bytes = files::ReadFile(path);
  MessageArena arena;
  const auto* metadata = METADATA(parse)(bytes.data(), bytes.size(), arena.get());
  const std::string run(metadata ? FromField(METADATA(run_id)(metadata)) : "");
  if (run.empty() || run.find_first_not_of("0123456789") != std::string::npos ||
      !METADATA(finalized)(metadata) || METADATA(num_elements)(metadata) < 0) {
    Throw(Code::kDataLoss, path, " is malformed, or its dataset was never finished");
  }
  if (METADATA(version)(metadata) != kFormatVersion)
    Throw(Code::kUnimplemented, path, " has the format version ", METADATA(version)(metadata));
  Element shards;
  const std::string directory = JoinPath(store.directory, run);
  for (const std::string& name : files::List(directory)) {
    if (!name.ends_with(".shard")) continue;
    std::vector<std::string> parts = files::List(JoinPath(directory, name));
    std::erase_if(parts, [](const std::string& part) { return !part.ends_with(".snapshot"); });
    for (std::string& part : parts) part = JoinPath(JoinPath(directory, name), part);
    shards.push_back(
        Tensor::OfObject(DType::kVariant, ElementsIn(parts, store.compression, components)));
  }
  const DatasetRef nested = MakeWindow(std::move(shards), {{DType::kVariant, Shape()}});
  return {METADATA(num_elements)(metadata), [=](const Settings& settings) {
            const Element argument = {Tensor::OfObject(DType::kVariant, nested)};
            return Box(Input(store.join_shards->MakeDataset(argument), settings));
          }};
}

Stage Snapshot(DatasetRef input, Store store) {
  store.directory =
      JoinPath(store.directory, StrCat(Fingerprint(*input), "-", int(store.compression)));
  const auto find = [=]() -> DatasetRef {
    if (!files::Exists(JoinPath(store.directory, kMetadataName))) return nullptr;
    return Unnamed(Load(store, input->components()), input->components());
  };
  return Persisted(input,
                   {find, [=] { return std::make_unique<StoreSink>(store, input->components()); }});
}

Stage FileCache(DatasetRef input, const std::string& prefix) {
  const std::string path = prefix + ".records";
  const auto find = [=]() -> DatasetRef {
    if (!files::Exists(path)) return nullptr;
    return ElementsIn({path}, files::Compression::kNone, input->components());
  };
  return Persisted(input, {find, [=] { return std::make_unique<FileSink>(path); }});
}

}  // namespace rillflow::data
