// Saved datasets and snapshots.
//
// A store is TensorFlow's layout: <run>/<shard>.shard/<part>.snapshot, and snapshot.metadata, which
// names the run and is written last.
#include <chrono>
#include <map>

#include "tensorflow/core/data/element_files.h"
#include "tensorflow/core/data/persistence.h"
#include "tensorflow/core/formats/message_arena.h"
#include "tensorflow/core/protobuf/snapshot.upb.h"

#define METADATA(function) tensorflow_data_experimental_SnapshotMetadataRecord_##function

namespace rillflow::data {
namespace {

using files::JoinPath;

constexpr char kMetadataName[] = "snapshot.metadata";
constexpr int kFormatVersion = 2;

std::vector<std::string> PathsIn(const std::string& directory, std::string_view ending) {
  std::vector<std::string> paths;
  for (const std::string& name : files::List(directory)) {
    if (name.ends_with(ending)) paths.push_back(JoinPath(directory, name));
  }
  return paths;
}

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
  const std::string directory = JoinPath(store.directory, run);
  std::vector<std::vector<std::string>> parts;
  size_t num_files = 0;
  for (const std::string& shard : PathsIn(directory, ".shard"))
    num_files += parts.emplace_back(PathsIn(shard, ".snapshot")).size();
  const auto tally =
      std::make_shared<Tally>(directory, METADATA(num_elements)(metadata), num_files);
  Element shards;
  for (const std::vector<std::string>& paths : parts) {
    shards.push_back(
        Tensor::OfObject(DType::kVariant, ElementsIn(paths, store.compression, components, tally)));
  }
  const DatasetRef nested = MakeWindow(std::move(shards), {{DType::kVariant, Shape()}});
  return {METADATA(num_elements)(metadata), [=](const Settings& settings) {
            const Element argument = {Tensor::OfObject(DType::kVariant, nested)};
            return Box(Input(store.join_shards->MakeDataset(argument), settings));
          }};
}

Stage Snapshot(DatasetRef input, Store reading, Store writing, std::optional<uint64_t> hash) {
  const std::string name =
      StrCat(hash ? *hash : Fingerprint(*input), "-", int(reading.compression));
  for (Store* store : {&reading, &writing}) store->directory = JoinPath(store->directory, name);
  const auto find = [=]() -> DatasetRef {
    if (!files::Exists(JoinPath(reading.directory, kMetadataName))) return nullptr;
    return Unnamed(Load(reading, input->components()), input->components());
  };
  return Persisted(
      input, {find, [=] { return std::make_unique<StoreSink>(writing, input->components()); }});
}

}  // namespace rillflow::data
