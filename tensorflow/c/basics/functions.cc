#include "tensorflow/c/basics/functions.h"

#include "tensorflow/c/basics/messages.h"
#include "tensorflow/core/formats/graphs/graph_writer.h"

using namespace rillflow;
using namespace rillflow::c;

TF_Function TF_Function::Parse(std::string_view definition) {
  MessageArena arena;
  const FunctionProto* proto = RF_PARSE(FunctionDef, definition, arena);
  const tensorflow_OpDef* signature = tensorflow_FunctionDef_signature(proto);
  TF_Function function{.definition = std::string(definition)};
  if (signature) function.name = FromField(tensorflow_OpDef_name(signature));
  RF_REQUIRE(!function.name.empty(), "a FunctionDef must have a signature with a name");
  for (const NodeProto* node : Items(proto, tensorflow_FunctionDef_node_def)) {
    function.references.emplace(OpOf(node));
    ForEachAttr(node, [&](std::string_view, const AttrProto* value) {
      for (std::string_view name : FunctionNames(value)) function.references.emplace(name);
    });
  }
  return function;
}

TF_Function TF_Function::Of(const Ref<Function>& function, std::string_view name) {
  TF_Function written = WriteFunction(function);
  MessageArena arena;
  FunctionProto* proto = RF_PARSE(FunctionDef, written.definition, arena);
  tensorflow_OpDef_set_name(tensorflow_FunctionDef_mutable_signature(proto, arena.get()),
                            ToField(name));
  written.definition = RF_SERIALIZE(FunctionDef, proto);
  written.name = name;
  return written;
}

namespace rillflow::c {
namespace {

// Writers order the entries of maps as they like.
bool AreEqual(const TF_Function& a, const TF_Function& b) {
  if (a.definition == b.definition) return true;
  MessageArena arena;
  return RF_SERIALIZE(FunctionDef, RF_PARSE(FunctionDef, a.definition, arena)) ==
         RF_SERIALIZE(FunctionDef, RF_PARSE(FunctionDef, b.definition, arena));
}

}  // namespace

TF_Function WriteFunction(const Ref<Function>& function) {
  GraphWriter writer({});
  writer.AddFunction(function);
  const std::string bytes = writer.Serialize();
  MessageArena arena;
  std::vector<TF_Function> all;
  for (const FunctionProto* proto :
       Items(tensorflow_GraphDef_library(RF_PARSE(GraphDef, bytes, arena)),
             tensorflow_FunctionDefLibrary_function)) {
    all.push_back(TF_Function::Parse(RF_SERIALIZE(FunctionDef, proto)));
  }
  TF_Function last = std::move(all.back());
  all.pop_back();
  last.callees = std::move(all);
  return last;
}

void FunctionLibrary::Add(const TF_Function& function) { Add({&function, 1}); }

void FunctionLibrary::Add(std::span<const TF_Function> functions) {
  std::lock_guard lock(mutex_);
  decltype(entries_) added;
  auto add = [&](const TF_Function& function) {
    RF_REQUIRE(!FindOp(function.name), "cannot add the function '", function.name,
               "', because an op has that name");
    auto found = entries_.find(function.name);
    if (found == entries_.end()) {
      found = added.try_emplace(function.name, std::make_shared<TF_Function>(function)).first;
    }
    RF_REQUIRE(AreEqual(*found->second.function, function), "cannot add the function '",
               function.name, "', because a different function has that name");
  };
  for (const TF_Function& function : functions) {
    add(function);
    for (const TF_Function& callee : function.callees) add(callee);
  }
  entries_.merge(added);
}

void FunctionLibrary::Remove(std::string_view name) {
  std::lock_guard lock(mutex_);
  Find(name);
  entries_.erase(entries_.find(name));
}

bool FunctionLibrary::Contains(std::string_view name) const {
  std::lock_guard lock(mutex_);
  return entries_.contains(name);
}

std::vector<std::string> FunctionLibrary::names() const {
  std::lock_guard lock(mutex_);
  std::vector<std::string> all;
  for (const auto& [name, entry] : entries_) all.push_back(name);
  return all;
}

const FunctionLibrary::Entry& FunctionLibrary::Find(std::string_view name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) Throw(Code::kNotFound, "there is no function named '", name, "'");
  return found->second;
}

std::shared_ptr<const TF_Function> FunctionLibrary::Get(std::string_view name) const {
  std::lock_guard lock(mutex_);
  return Find(name).function;
}

std::vector<std::shared_ptr<const TF_Function>> FunctionLibrary::Closure(
    std::set<std::string> names) const {
  std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<const TF_Function>> closure;
  std::vector<std::string> pending(names.begin(), names.end());
  for (size_t i = 0; i < pending.size(); ++i) {
    if (!entries_.contains(pending[i])) continue;
    for (const std::string& name : closure.emplace_back(Get(pending[i]))->references) {
      if (names.insert(name).second) pending.push_back(name);
    }
  }
  return closure;
}

Ref<Function> FunctionLibrary::Compile(std::string_view name) {
  std::lock_guard lock(mutex_);
  if (const Ref<Function>& compiled = Find(name).compiled) return compiled;
  std::string library, graph;
  ReadingOptions options;
  for (const auto& function : Closure({std::string(name)})) {
    AppendField(library, kLibraryFunctionField, function->definition);
    if (function->confined_to) options.confined_to = function->confined_to;
  }
  AppendField(graph, kGraphLibraryField, library);
  return entries_.find(name)->second.compiled =
             GraphReader(std::move(graph), options).ReadFunction(name);
}

}  // namespace rillflow::c

TF_Function* TF_FunctionImportFunctionDef(const void* proto, size_t length, TF_Status* status) {
  return Guard(status, [&] { return new TF_Function(TF_Function::Parse(BytesOf(proto, length))); });
}

void TF_FunctionToFunctionDef(TF_Function* function, TF_Buffer* function_def, TF_Status* status) {
  Guard(status, [&] { FillBuffer(function_def, Required(function, "the function").definition); });
}

const char* TF_FunctionName(TF_Function* function) { return function->name.c_str(); }

void TF_FunctionSetAttrValueProto(TF_Function* function, const char* name, const void* proto,
                                  size_t length, TF_Status* status) {
  Guard(status, [&] {
    MessageArena arena;
    std::string& definition = Required(function, "the function").definition;
    FunctionProto* parsed = RF_PARSE(FunctionDef, definition, arena);
    Allocated(tensorflow_FunctionDef_attr_set(parsed, ToField(RequiredText(name, "the name")),
                                              RF_PARSE(AttrValue, BytesOf(proto, length), arena),
                                              arena.get()));
    definition = RF_SERIALIZE(FunctionDef, parsed);
  });
}

void TF_FunctionGetAttrValueProto(TF_Function* function, const char* name, TF_Buffer* value,
                                  TF_Status* status) {
  Guard(status, [&] {
    MessageArena arena;
    const auto* parsed =
        RF_PARSE(FunctionDef, Required(function, "the function").definition, arena);
    AttrProto* found;
    RF_REQUIRE(
        tensorflow_FunctionDef_attr_get(parsed, ToField(RequiredText(name, "the name")), &found),
        "the function '", function->name, "' has no attribute '", name, "'");
    FillBuffer(value, RF_SERIALIZE(AttrValue, found));
  });
}

void TF_DeleteFunction(TF_Function* function) { delete function; }
