// Hashes what a pipeline is made of, leaving out names and addresses.
#include <algorithm>
#include <unordered_map>

#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/graph/function.h"
#include "tensorflow/core/platform/fingerprint.h"

namespace rillflow::data {
namespace {

class Hasher {
 public:
  uint64_t hash() const { return hash_; }

  void AddDataset(const Dataset& dataset) {
    // A dataset that is used twice is hashed once, or stacked zips would take exponential time.
    const auto [entry, is_new] = seen_.try_emplace(&dataset, seen_.size());
    AddNumber(entry->second);
    if (!is_new) return;
    AddText(dataset.Describe());
    AddAttrs(dataset.recipe().attrs);
    for (const Tensor& input : dataset.recipe().inputs) AddTensor(input);
  }

 private:
  void AddText(std::string_view bytes) { hash_ = FingerprintCat64(hash_, Fingerprint64(bytes)); }
  void AddNumber(int64_t number) { AddText({reinterpret_cast<char*>(&number), sizeof number}); }

  void AddTensor(const Tensor& tensor) {
    AddText(ToString(tensor));
    if (kPlainData.contains(tensor.dtype()))
      return AddText({tensor.data<char>(), size_t(tensor.bytes())});
    for (int64_t i = 0; i < tensor.size(); ++i) {
      if (tensor.dtype() == DType::kString) {
        AddText(tensor.data<std::string>()[i]);
      } else if (auto* dataset = dynamic_cast<Dataset*>(tensor.data<Ref<Object>>()[i].get())) {
        AddDataset(*dataset);
      } else if (tensor.dtype() == DType::kVariant) {
        Archive archive;
        Element one = {tensor.View(i, {})};
        archive.Parts(one);
        AddText(archive.written());
      }
    }
  }

  void AddAttrs(const Attrs& attrs) {
    for (const auto& [name, value] : attrs) {
      if (name.starts_with('_') || name == "metadata") continue;
      AddText(name);
      AddAttr(value);
    }
  }

  void AddAttr(const AttrValue& value) {
    switch (value.kind()) {
      case AttrKind::kList:
        for (const AttrValue& item : value.as_list()) AddAttr(item);
        return;
      case AttrKind::kTensor:
        return AddTensor(value.as_tensor());
      case AttrKind::kFunction:
        return AddFunction(*value.as_function());
      default:
        std::string key;
        value.AppendKey(key);
        AddText(key);
    }
  }

  void AddFunction(const Function& function) {
    const auto add_output = [&](Output output) {
      AddNumber(output.node->index), AddNumber(output.index);
    };
    for (const Node* node : function.nodes()) {
      AddText(node->op->name);
      AddAttrs(node->attrs);
      std::ranges::for_each(node->inputs, add_output);
    }
    std::ranges::for_each(function.outputs(), add_output);
  }

  uint64_t hash_ = 0;
  std::unordered_map<const Dataset*, int64_t> seen_;
};

}  // namespace

uint64_t Fingerprint(const Dataset& dataset) {
  Hasher hasher;
  hasher.AddDataset(dataset);
  return hasher.hash();
}

}  // namespace rillflow::data
