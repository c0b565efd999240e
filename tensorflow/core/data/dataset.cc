#include "tensorflow/core/data/dataset.h"

#include <algorithm>

#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/data/element_function.h"
#include "tensorflow/core/formats/wire.h"

namespace rillflow::data {
namespace {

// Iterating and destroying recurse through the stages, on a stack of some megabytes.
constexpr int kMostStages = 4000;

// `within` is the enclosing field, or zero.
void ReadOptions(std::string_view bytes, uint32_t within, Settings& settings) {
  constexpr int kThreading = 5, kAutotuning = 7;
  WireField field = {};
  for (WireReader reader(bytes); reader.Next(field);) {
    if (within == 0 && (field.Is(kThreading) || field.Is(kAutotuning)))
      ReadOptions(field.bytes, field.number, settings);
    if (field.type != WireType::kVarint) continue;
    if (within == 0 && field.number == 1) settings.is_deterministic = field.word;
    if (within == kThreading && field.number == 2) settings.most_threads = field.word;
    if (within == kAutotuning && field.number == 1) settings.autotunes = field.word;
    if (within == kAutotuning && field.number == 2) settings.cpu_budget = field.word;
    if (within == kAutotuning && field.number == 3) settings.ram_budget = field.word;
  }
}

}  // namespace

Settings ParseSettings(std::string_view serialized) {
  Settings settings;
  try {
    ReadOptions(serialized, 0, settings);
  } catch (const MalformedMessage&) {
    Throw(Code::kInvalidArgument, "the serialized options are malformed");
  }
  return settings;
}

Iterator::~Iterator() = default;

Dataset::Dataset(Stage stage, Contents components, Recipe recipe)
    : stage_(std::move(stage)), components_(std::move(components)), recipe_(std::move(recipe)) {
  for (const Tensor& tensor : recipe_.inputs) {
    const auto* input = dynamic_cast<const Dataset*>(tensor.object_or_null());
    if (!input) continue;
    traits_ |= input->traits_;
    depth_ = std::max(depth_, input->depth_ + 1);
    if (!options_.ends_with(input->options_)) options_ += input->options_;
  }
  RF_REQUIRE(depth_ < kMostStages, "a pipeline can have at most ", kMostStages, " stages");
  if (recipe_.op) traits_ |= recipe_.op->traits & kDoesIo;
  for (const auto& [name, value] : recipe_.attrs) {
    if (value.kind() == AttrKind::kFunction) traits_ |= TraitsOf(*value.as_function());
    if (name == "serialized_options") options_ += value.as_string();
  }
}

Dataset::~Dataset() = default;

std::string Dataset::Describe() const {
  std::vector<DType> dtypes;
  for (const TensorType& component : components_) dtypes.push_back(component.dtype);
  return StrCat("<", recipe_.op ? recipe_.op->name : "window", " of ", StrJoin(dtypes), ">");
}

DatasetRef DatasetIn(const Tensor& tensor) {
  return DatasetRef::Share(&tensor.object<Dataset>("a dataset"));
}

Input::Input() = default;
Input::Input(DatasetRef dataset, const Settings& settings)
    : dataset_(std::move(dataset)), settings_(settings), iterator_(dataset_->Start(settings)) {}
Input::Input(const DatasetRef& dataset) : Input(dataset, ParseSettings(dataset->options())) {}
Input::Input(Input&&) noexcept = default;
Input::~Input() = default;

Input& Input::operator=(Input&& other) noexcept {
  iterator_ = std::move(other.iterator_);
  dataset_ = std::move(other.dataset_);
  settings_ = other.settings_;
  return *this;
}

bool Input::Skip(int64_t& count) {
  for (Element dropped; count > 0; --count) {
    if (!Next(dropped)) return false;
  }
  return true;
}

void Input::Close() { iterator_ = nullptr; }

void Input::Restart() {
  Close();
  iterator_ = dataset_->Start(settings_);
}

void Input::Wrap(FunctionRef<IteratorPtr(Input)> wrap) {
  Input inner;
  inner.dataset_ = dataset_, inner.settings_ = settings_, inner.iterator_ = std::move(iterator_);
  iterator_ = wrap(std::move(inner));
}

void Input::Transfer(Archive& archive) {
  archive.Label(dataset_->Describe());
  archive.Introduce(dataset_);
  if (!archive.Flag(is_open())) return Close();
  if (!iterator_) Restart();
  iterator_->Transfer(archive);
}

int64_t BytesOf(const Element& element) {
  int64_t bytes = 0;
  for (const Tensor& tensor : element) {
    bytes += sizeof(Tensor) + tensor.bytes();
    if (tensor.dtype() != DType::kString) continue;
    for (int64_t i = 0; i < tensor.size(); ++i) bytes += tensor.data<std::string>()[i].size();
  }
  return bytes;
}

void CheckElement(const Element& element, const Contents& components, std::string_view source) {
  RF_REQUIRE(element.size() == components.size(), source, " has ", element.size(),
             " components, but ", components.size(), " were expected");
  for (int i = 0; i < element.size(); ++i) {
    RF_REQUIRE(element[i].dtype() == components[i].dtype &&
                   Compatible(element[i].shape(), components[i].shape),
               "component ", i, " of ", source, " is ", element[i], ", but ", components[i],
               " was expected");
  }
}

}  // namespace rillflow::data
