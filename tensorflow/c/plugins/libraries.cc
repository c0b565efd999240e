// Loading plugins, and listing the ops and kernels that there are.
#include <dlfcn.h>

#include <algorithm>

#include "tensorflow/c/basics/attributes.h"
#include "tensorflow/c/basics/messages.h"
#include "tensorflow/c/env.h"
#include "tensorflow/c/graph/graph.h"
#include "tensorflow/c/plugins/registry.h"
#include "tensorflow/core/formats/graphs/graph_writer.h"
#include "tensorflow/core/platform/file_system.h"

using namespace rillflow;
using namespace rillflow::c;

struct TF_Library {
  std::string op_list;
};

void* rillflow::c::OpenPlugin(const char* path) {
  RequiredText(path, "the library's path");
  // Python loads this library privately. A plugin must see its symbols, and may ask for it under
  // TensorFlow's name.
  if (Dl_info own; dladdr(reinterpret_cast<void*>(&TF_LoadLibrary), &own)) {
    dlopen(own.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    for (const char* name : {"libtensorflow_framework.so.2", "libtensorflow_cc.so.2"}) {
      const std::string alias = files::JoinPath(files::DirectoryOf(own.dli_fname), name);
      if (files::Exists(alias)) dlopen(alias.c_str(), RTLD_NOW | RTLD_LOCAL);
    }
  }
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) Throw(Code::kNotFound, dlerror());
  return library;
}

namespace {

constexpr int kListField = 1;

std::string SerializeOp(const OpDef& record) {
  const std::string bytes = SerializeOpDef(record);
  const TF_OpDefinitionBuilder* definition = Plugins::Get().FindDefinition(record.name);
  if (!definition) return bytes;
  MessageArena arena;
  tensorflow_OpDef* proto = RF_PARSE(OpDef, bytes, arena);
  tensorflow_OpDef_set_is_commutative(proto, definition->is_commutative);
  tensorflow_OpDef_set_is_aggregate(proto, definition->is_aggregate);
  tensorflow_OpDef_set_allows_uninitialized_input(proto, definition->allows_uninitialized_input);
  for (const auto& [index, least] : definition->minimums) {
    tensorflow_OpDef_AttrDef* attr = tensorflow_OpDef_mutable_attr(proto, nullptr)[index];
    tensorflow_OpDef_AttrDef_set_has_minimum_(attr, true);
    tensorflow_OpDef_AttrDef_set_minimum(attr, least);
  }
  if (definition->deprecated_at) {
    auto* deprecation = Allocated(tensorflow_OpDef_mutable_deprecation(proto, arena.get()));
    tensorflow_OpDeprecation_set_version(deprecation, *definition->deprecated_at);
    tensorflow_OpDeprecation_set_explanation(deprecation, ToField(definition->deprecation));
  }
  return RF_SERIALIZE(OpDef, proto);
}

// Sorted by name.
std::vector<const OpDef*> PublicRecords() {
  std::vector<const OpDef*> records = OlderRecords();
  for (const OpDef* record : AllOps()) {
    if (!record->name.starts_with('_')) records.push_back(record);
  }
  std::ranges::sort(records, {}, &OpDef::name);
  return records;
}

// The fields of a KernelDef.
enum { kOp = 1, kDeviceType, kConstraint, kHostMemory, kLabel, kPriority };

void AppendConstraint(std::string& kernel, std::string_view attr, DTypeSet allowed) {
  std::vector<DType> types;
  for (int number = 1; number < kNumDTypes; ++number) {
    if (allowed.contains(DType(number))) types.push_back(DType(number));
  }
  AppendEntry(kernel, kConstraint, attr, SerializeAttr(AttrValue::ListOf(types)));
}

TF_Buffer* KernelList(FunctionRef<bool(std::string_view)> is_wanted) {
  Plugins& plugins = Plugins::Get();
  const std::lock_guard lock(plugins.mutex);
  std::string list;
  for (const OpDef* record : PublicRecords()) {
    if (!is_wanted(record->name) || plugins.FindDefinition(record->name)) continue;
    std::string kernel;
    AppendField(kernel, kOp, record->name);
    AppendField(kernel, kDeviceType, "CPU");
    for (const AttrDef& attr : record->attrs) {
      if (attr.allowed_types.bits != kAllDTypes.bits)
        AppendConstraint(kernel, attr.name, attr.allowed_types);
    }
    AppendField(list, kListField, kernel);
  }
  for (const auto& builder : plugins.kernels) {
    if (!is_wanted(builder->op)) continue;
    std::string kernel;
    AppendField(kernel, kOp, builder->op);
    AppendField(kernel, kDeviceType, builder->device_type);
    for (const auto& [attr, dtype] : builder->constraints) AppendConstraint(kernel, attr, dtype);
    for (const std::string& argument : builder->host_memory)
      AppendField(kernel, kHostMemory, argument);
    AppendField(kernel, kLabel, builder->label);
    AppendNumber(kernel, kPriority, builder->priority);
    AppendField(list, kListField, kernel);
  }
  return NewBuffer(list);
}

}  // namespace

TF_Buffer* TF_GetAllOpList() {
  return Guard(nullptr, [] {
    const std::lock_guard lock(Plugins::Get().mutex);
    std::string list;
    for (const OpDef* record : PublicRecords()) AppendField(list, kListField, SerializeOp(*record));
    return NewBuffer(list);
  });
}

TF_Buffer* TF_GetAllRegisteredKernels(TF_Status* status) {
  return Guard(status, [] { return KernelList([](std::string_view) { return true; }); });
}

TF_Buffer* TF_GetRegisteredKernelsForOp(const char* name, TF_Status* status) {
  return Guard(status, [&] {
    return KernelList(
        [wanted = RequiredText(name, "the name")](std::string_view op) { return op == wanted; });
  });
}

TF_Library* TF_LoadLibrary(const char* path, TF_Status* status) {
  return Guard(status, [&] {
    static auto& loaded = *new std::map<void*, std::string>;
    Plugins& plugins = Plugins::Get();
    const std::lock_guard lock(plugins.mutex);
    const size_t ops = plugins.ops.size(), kernels = plugins.kernels.size();
    void* library = OpenPlugin(path);
    const auto [entry, is_new] = loaded.try_emplace(library);
    void* initialize = is_new ? dlsym(library, "TF_InitKernel") : nullptr;
    if (initialize && plugins.kernels.size() == kernels) reinterpret_cast<void (*)()>(initialize)();
    for (size_t i = ops; i < plugins.ops.size(); ++i) {
      AppendField(entry->second, kListField, SerializeOp(GetOp(plugins.ops[i]->name)));
    }
    return new TF_Library{entry->second};
  });
}

TF_Buffer TF_GetOpList(TF_Library* library) {
  return {library->op_list.data(), library->op_list.size(), nullptr};
}

void TF_DeleteLibraryHandle(TF_Library* library) { delete library; }

void* TF_LoadSharedLibrary(const char* path, TF_Status* status) {
  return Guard(status, [&] { return OpenPlugin(path); });
}

void* TF_GetSymbolFromLibrary(void* library, const char* name, TF_Status* status) {
  return Guard(status, [&] {
    RF_REQUIRE(library && name, "the library and the name must not be null");
    void* symbol = dlsym(library, name);
    if (!symbol) Throw(Code::kNotFound, "the library has no symbol ", name);
    return symbol;
  });
}
