#include "tensorflow/core/data/persistence.h"

#include <random>

#include "tensorflow/core/data/archive.h"

namespace rillflow::data {
namespace {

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

}  // namespace

std::string RandomName() {
  std::random_device device;
  return StrCat(uint64_t{device()} << 31 ^ device());
}

Stage Persisted(DatasetRef input, Persistence persistence) {
  return {input->cardinality(), [=](const Settings& settings) {
            return std::make_unique<PersistingIterator>(input, persistence, settings);
          }};
}

}  // namespace rillflow::data
