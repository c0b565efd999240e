// Registering a plugin's file systems, and finding them again.
#include <dlfcn.h>

#include "tensorflow/c/plugins/file_system.h"
#include "tensorflow/c/plugins/registry.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

void Free(const TF_FilesystemPluginInfo& info) {
  auto free = [&](void* memory) {
    if (memory) info.plugin_memory_free(memory);
  };
  for (const TF_FilesystemPluginOps& scheme : std::span(info.ops, info.num_schemes)) {
    free(scheme.scheme);
    free(scheme.filesystem_ops);
    free(scheme.random_access_file_ops);
    free(scheme.writable_file_ops);
    free(scheme.read_only_memory_region_ops);
  }
  free(info.ops);
}

PluginFileSystem& Serving(const char* scheme) {
  const std::string root = StrCat(RequiredText(scheme, "the scheme"), "://");
  auto* system = dynamic_cast<PluginFileSystem*>(&files::FileSystemFor(root, files::Access::kRead));
  if (!system) Throw(Code::kNotFound, "no plugin serves the scheme '", scheme, "'");
  return *system;
}

}  // namespace

void TF_RegisterFilesystemPlugin(const char* path, TF_Status* status) {
  Guard(status, [&] {
    const std::lock_guard lock(Plugins::Get().mutex);
    void* initialize = dlsym(OpenPlugin(path), "TF_InitPlugin");
    if (!initialize) Throw(Code::kNotFound, path, " does not define TF_InitPlugin");
    TF_FilesystemPluginInfo info = {};
    reinterpret_cast<decltype(&TF_InitPlugin)>(initialize)(&info);
    if (!info.plugin_memory_allocate || !info.plugin_memory_free ||
        (info.num_schemes && !info.ops)) {
      Throw(Code::kFailedPrecondition, path, " gave no tables, or no way to allocate and free");
    }
    // One scheme that fails does not keep out the others.
    TF_Status first;
    for (const TF_FilesystemPluginOps& scheme : std::span(info.ops, info.num_schemes)) {
      GuardForLater(first, [&] {
        const std::string name(RequiredText(scheme.scheme, "a scheme"));
        files::RegisterFileSystem(
            name, std::make_unique<PluginFileSystem>(scheme, info.plugin_memory_free));
      });
    }
    Free(info);
    first.ThrowIfFailed();
  });
}

void TF_SetFilesystemOption(const char* scheme, const TF_Filesystem_Option* option,
                            TF_Status* status) {
  Guard(status, [&] { Serving(scheme).SetOption(Required(option, "the option")); });
}

void TF_ForEachFilesystemOption(const char* scheme,
                                void (*visit)(const TF_Filesystem_Option*, void*), void* capture,
                                TF_Status* status) {
  Guard(status, [&] {
    RF_REQUIRE(visit, "the visitor must not be null");
    Serving(scheme).ForEachOption(
        [&](const TF_Filesystem_Option& option) { visit(&option, capture); });
  });
}
