// TF_Function, and the functions that a graph or an eager context knows by name.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "tensorflow/c/basics/status.h"
#include "tensorflow/c/tf_function.h"
#include "tensorflow/core/graph/function.h"

struct TF_Function {
  // Throws unless the bytes are a FunctionDef with a name.
  static TF_Function Parse(std::string_view definition);
  // Writes a traced function under `name`.
  static TF_Function Of(const rillflow::Ref<rillflow::Function>& function, std::string_view name);

  std::string name;
  // A serialized FunctionDef.
  std::string definition;
  // The ops and functions that its nodes name.
  std::set<std::string> references;
  // Functions that it calls and that its user may not know of. They go wherever it goes.
  std::vector<TF_Function> callees;
  // The folder of the SavedModel that it came from, which is all that it may read.
  std::optional<std::string> confined_to;
};

namespace rillflow::c {

// Writes a traced function and all that it calls under names that are unique in the process.
TF_Function WriteFunction(const Ref<Function>& function);

// Safe to use from several threads.
class FunctionLibrary {
 public:
  // Adding an equal function again does nothing. Throws if an op or another function has the name.
  void Add(const TF_Function& function);
  // The same for several, adding all or none.
  void Add(std::span<const TF_Function> functions);
  // Throws a not-found error if there is none, as Get and Compile do.
  void Remove(std::string_view name);

  bool Contains(std::string_view name) const;
  std::vector<std::string> names() const;
  std::shared_ptr<const TF_Function> Get(std::string_view name) const;
  // The functions among `names`, and all that they call.
  std::vector<std::shared_ptr<const TF_Function>> Closure(std::set<std::string> names) const;

  // The function, ready to call. It is read at first use, with the callees known by then.
  Ref<Function> Compile(std::string_view name);

 private:
  struct Entry {
    std::shared_ptr<const TF_Function> function;
    Ref<Function> compiled;
  };
  const Entry& Find(std::string_view name) const;

  mutable std::recursive_mutex mutex_;
  std::map<std::string, Entry, std::less<>> entries_;
};

// The numbers of the fields that are joined with AppendField.
inline constexpr int kGraphNodeField = 1, kGraphLibraryField = 2, kLibraryFunctionField = 1;

}  // namespace rillflow::c
