// Keeps the elements of the first pass that reaches the end.
#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/data/stages.h"
#include "tensorflow/core/data/workers.h"

namespace rillflow::data {
namespace {

using Elements = std::vector<Element>;

class Shelf {
 public:
  std::shared_ptr<Elements> Get() {
    const Lock lock(mutex_);
    return complete_;
  }
  void Offer(std::shared_ptr<Elements> elements) {
    const Lock lock(mutex_);
    if (!complete_) complete_ = std::move(elements);
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<Elements> complete_;
};

class CacheIterator final : public Iterator {
 public:
  CacheIterator(DatasetRef source, const Settings& settings, Shelf& shelf)
      : source_(std::move(source)), settings_(settings), shelf_(shelf), elements_(shelf.Get()) {
    if (!elements_) StartFilling();
  }

  bool Next(Element& element) override {
    if (!input_.is_open()) {
      Poll();
      if (index_ == elements_->size()) return false;
      element = (*elements_)[index_++];
      return true;
    }
    const bool found = input_.Next(element);
    if (found) elements_->push_back(element), ++index_;
    // A consumer that knows the length never asks for the end.
    if (!found || index_ == source_->cardinality()) {
      input_.Close();
      shelf_.Offer(elements_);
    }
    return found;
  }

  void Transfer(Archive& archive) override {
    const bool is_filling = archive.Flag(input_.is_open());
    if (archive.is_reading()) StartFilling();
    archive.Elements(*elements_, source_->components());
    archive.Number(index_, 0, elements_->size());
    if (is_filling) return input_.Transfer(archive);
    input_.Close();
    shelf_.Offer(elements_);
  }

 private:
  void StartFilling() {
    elements_ = std::make_shared<Elements>();
    if (!input_.is_open()) input_ = Input(source_, settings_);
  }

  DatasetRef source_;
  Settings settings_;
  Shelf& shelf_;
  std::shared_ptr<Elements> elements_;
  // Open while this pass fills `elements_`.
  Input input_;
  int64_t index_ = 0;
};

}  // namespace

Stage MemoryCache(DatasetRef input) {
  return {input->cardinality(), [=, shelf = std::make_shared<Shelf>()](const Settings& settings) {
            return std::make_unique<CacheIterator>(input, settings, *shelf);
          }};
}

}  // namespace rillflow::data
