#include "tensorflow/core/cuda/programs/compilation.h"

#include <dlfcn.h>
#include <nvrtc.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <vector>

#include "tensorflow/core/cuda/device/library.h"
#include "tensorflow/core/platform/errors.h"
#include "tensorflow/core/platform/fingerprint.h"

namespace rillflow::cuda {
namespace {

constexpr struct {
  const char *name, *text;
} kHeaders[] = {
#include "tensorflow/core/cuda/programs/headers.inc"
};

// Without contraction, a fused program gives the bits of its ops run one by one. NVRTC's own
// cache, which it reaches through the driver, would only repeat ours.
constexpr const char* kOptions[] = {"--std=c++20", "--device-as-default-execution-space",
                                    "--fmad=false", "--no-cache"};

void Check(nvrtcResult result, const char* call) {
  if (result == NVRTC_SUCCESS) return;
  Throw(Code::kInternal, call, " failed with ",
        RF_IMPORT(NvrtcLibrary, nvrtcGetErrorString)(result));
}

#define RF_NVRTC(function, ...) Check(RF_IMPORT(NvrtcLibrary, function)(__VA_ARGS__), #function)

// NVRTC opens this library by its bare name, and its wheel tells the loader no folder.
void LoadBuiltins() {
  const std::filesystem::path beside = std::filesystem::path(NvrtcLibrary().path()).parent_path();
  dlopen((beside / StrCat("libnvrtc-builtins.so.", NvrtcVersion())).c_str(), RTLD_LAZY);
}

// The newest that NVRTC knows and that the GPU can run.
int NearestArchitecture(int architecture) {
  int count, nearest = 0;
  RF_NVRTC(nvrtcGetNumSupportedArchs, &count);
  std::vector<int> known(count);
  RF_NVRTC(nvrtcGetSupportedArchs, known.data());
  for (int candidate : known) {
    if (candidate <= architecture && candidate > nearest) nearest = candidate;
  }
  return nearest;
}

// Machine code or, for a GPU newer than NVRTC, PTX for the driver to finish.
std::string RunNvrtc(const std::string& source, int architecture) {
  static const bool has_builtins [[maybe_unused]] = (LoadBuiltins(), true);
  std::vector<const char*> names, texts, options(std::begin(kOptions), std::end(kOptions));
  for (const auto& header : kHeaders) names.push_back(header.name), texts.push_back(header.text);
  const int nearest = NearestArchitecture(architecture);
  const bool is_native = nearest == architecture;
  const std::string target = StrCat("--gpu-architecture=", is_native ? "sm_" : "compute_", nearest);
  options.push_back(target.c_str());

  nvrtcProgram program;
  RF_NVRTC(nvrtcCreateProgram, &program, source.c_str(), "kernel.cu", names.size(), texts.data(),
           names.data());
  const auto read = [&](auto measure, auto get) {
    size_t size;
    Check(measure(program, &size), "measuring NVRTC's output");
    std::string output(size, '\0');
    Check(get(program, output.data()), "reading NVRTC's output");
    return output;
  };
#define RF_READ(What) \
  read(RF_IMPORT(NvrtcLibrary, nvrtcGet##What##Size), RF_IMPORT(NvrtcLibrary, nvrtcGet##What))
  const nvrtcResult result =
      RF_IMPORT(NvrtcLibrary, nvrtcCompileProgram)(program, options.size(), options.data());
  const std::string output = result != NVRTC_SUCCESS ? RF_READ(ProgramLog)
                             : is_native             ? RF_READ(CUBIN)
                                                     : RF_READ(PTX);
  RF_NVRTC(nvrtcDestroyProgram, &program);
  if (result != NVRTC_SUCCESS) {
    Throw(Code::kInternal, "NVRTC could not compile a kernel:\n", output.c_str(), "\n", source);
  }
  return output;
}

// Of everything but the source that the result depends on.
uint64_t ToolFingerprint() {
  std::string all = StrCat(NvrtcVersion(), StrJoin(kOptions));
  for (const auto& header : kHeaders) all += header.text;
  return Fingerprint64(all);
}

// A file starts with its image's fingerprint, since the driver trusts what it loads.
std::string ReadCached(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  uint64_t fingerprint = 0;
  file >> fingerprint;
  file.ignore();
  std::string image{std::istreambuf_iterator<char>(file), {}};
  return Fingerprint64(image) == fingerprint ? image : "";
}

// A cache that cannot be written only costs time.
void WriteCached(const std::filesystem::path& path, const std::string& image) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  std::string draft = path.string() + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) return;
  close(descriptor);
  std::ofstream(draft, std::ios::binary) << Fingerprint64(image) << '\n' << image;
  std::filesystem::rename(draft, path, ignored);
}

}  // namespace

std::string NvrtcVersion() {
  int major, minor;
  RF_NVRTC(nvrtcVersion, &major, &minor);
  return StrCat(major, ".", minor);
}

std::string KernelCacheFolder() {
  if (const char* chosen = std::getenv("RILLFLOW_KERNEL_CACHE")) return chosen;
  const char *cache = std::getenv("XDG_CACHE_HOME"), *home = std::getenv("HOME");
  if (cache && *cache) return StrCat(cache, "/rillflow/kernels");
  return home && *home ? StrCat(home, "/.cache/rillflow/kernels") : "";
}

std::string CompileKernel(const std::string& source, int architecture) {
  static const uint64_t tools = ToolFingerprint();
  const std::string folder = KernelCacheFolder();
  if (folder.empty()) return RunNvrtc(source, architecture);
  const Bits128 key = Fingerprint128(StrCat(tools, source));
  const std::string path = StrCat(folder, "/sm_", architecture, "-", key.high, "-", key.low);
  std::string image = ReadCached(path);
  if (image.empty()) WriteCached(path, image = RunNvrtc(source, architecture));
  return image;
}

}  // namespace rillflow::cuda
