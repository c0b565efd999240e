// Datasets, which describe sequences of elements, and the iterators that produce them.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tensorflow/core/framework/op.h"

namespace rillflow::data {

class Archive;
class Dataset;

// Stages swap and refill these, so a steady pipeline allocates none.
using Element = std::vector<Tensor>;
using DatasetRef = Ref<Dataset>;

inline constexpr int64_t kAutotune = -1;
inline constexpr int64_t kInfinite = -1;
inline constexpr int64_t kUnknownCount = -2;

// The options of a whole pipeline that change how it runs. Zero leaves a limit to the library.
struct Settings {
  bool is_deterministic = true;
  bool autotunes = true;
  int64_t cpu_budget = 0;
  int64_t ram_budget = 0;
  int64_t most_threads = 0;
};
// Reads an Options message.
Settings ParseSettings(std::string_view serialized);

// Used by one thread at a time, so it takes no locks.
class Iterator {
 public:
  virtual ~Iterator();
  // Overwrites `element`, or returns false at the end, after which it is not called again. After
  // an error it goes on with what follows.
  virtual bool Next(Element& element) = 0;
  // Writes the position to the archive or, in a new iterator, reads it from there.
  virtual void Transfer(Archive& archive) = 0;
  // False if Next would wait for another thread.
  virtual bool IsReady() { return true; }
};
using IteratorPtr = std::unique_ptr<Iterator>;

// Makes an Iterator of a plain struct that has Next and Transfer.
template <typename Logic>
IteratorPtr Box(Logic logic) {
  struct Boxed final : Iterator {
    explicit Boxed(Logic&& moved) : logic(std::move(moved)) {}
    bool Next(Element& element) override { return logic.Next(element); }
    void Transfer(Archive& archive) override { logic.Transfer(archive); }
    Logic logic;
  };
  return std::make_unique<Boxed>(std::move(logic));
}

// What one kind of dataset does.
struct Stage {
  int64_t cardinality = kUnknownCount;
  std::function<IteratorPtr(const Settings&)> start;
};

// The use of an op that made a dataset. A window has no op, and its tensors are the inputs.
struct Recipe {
  const OpDef* op = nullptr;
  Attrs attrs;
  std::vector<Tensor> inputs;
};

// Immutable, apart from caches and seeds.
class Dataset final : public Object {
 public:
  Dataset(Stage stage, Contents components, Recipe recipe);
  ~Dataset() override;

  std::string Describe() const override;
  int64_t cardinality() const { return stage_.cardinality; }
  const Contents& components() const { return components_; }
  const Recipe& recipe() const { return recipe_; }
  // The traits of all the ops in the pipeline and in its functions.
  uint32_t traits() const { return traits_; }
  // The Options messages of the pipeline, end to end, which is how protocol buffers merge.
  const std::string& options() const { return options_; }

  // The dataset must outlive the iterator, which Input sees to.
  IteratorPtr Start(const Settings& settings) const { return stage_.start(settings); }

 private:
  Stage stage_;
  Contents components_;
  Recipe recipe_;
  uint32_t traits_ = 0;
  int depth_ = 0;
  std::string options_;
};

// Throws unless the tensor is a variant scalar that holds a dataset.
DatasetRef DatasetIn(const Tensor& tensor);

// One pass over a dataset. It lets go of the iterator at the end, and then keeps returning false.
class Input {
 public:
  // A pass that has ended.
  Input();
  Input(DatasetRef dataset, const Settings& settings);
  // As the whole pipeline, under its own options.
  explicit Input(const DatasetRef& dataset);
  Input(Input&&) noexcept;
  Input& operator=(Input&&) noexcept;
  ~Input();

  bool Next(Element& element) {
    if (iterator_ && iterator_->Next(element)) [[likely]]
      return true;
    Close();
    return false;
  }
  // Drops `count` elements, counting them off. False if there are fewer.
  bool Skip(int64_t& count);
  bool is_open() const { return iterator_ != nullptr; }
  bool IsReady() const { return !iterator_ || iterator_->IsReady(); }
  void Close();
  void Restart();
  // Puts an iterator that is made from this pass in its place.
  void Wrap(FunctionRef<IteratorPtr(Input)> wrap);
  void Transfer(Archive& archive);

  const DatasetRef& dataset() const { return dataset_; }
  const Contents& components() const { return dataset_->components(); }

 private:
  DatasetRef dataset_;
  Settings settings_;
  IteratorPtr iterator_;
};

// The memory that an element keeps, roughly.
int64_t BytesOf(const Element& element);

// Throws unless the element has these dtypes and shapes. `source` says where it came from.
void CheckElement(const Element& element, const Contents& components, std::string_view source);

// Equal for pipelines of the same ops, functions and data, in any process.
uint64_t Fingerprint(const Dataset& dataset);

}  // namespace rillflow::data
