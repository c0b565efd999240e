// NVRTC, by the host's compiler. Its "machine code" is the library's size and then the library.
#include <nvrtc.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>

#include "tensorflow/core/cuda/stand_in/machine.h"

namespace files = std::filesystem;

struct _nvrtcProgram {
  std::string source, output;
  std::map<std::string, std::string> headers;
};

namespace {

constexpr int kArchitectures[] = {75, 80, 90};

bool Run(const std::vector<std::string>& command) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  pid_t child;
  int status;
  return posix_spawn(&child, words[0], nullptr, nullptr, words.data(), environ) == 0 &&
         waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

const char* nvrtcGetErrorString(nvrtcResult) { return "NVRTC_ERROR"; }

nvrtcResult nvrtcVersion(int* major, int* minor) {
  // No release has this number, so no real kernel cache is mistaken for ours.
  *major = 13, *minor = 99;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  *count = std::size(kArchitectures);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int* architectures) {
  std::memcpy(architectures, kArchitectures, sizeof(kArchitectures));
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char*, int count,
                               const char* const* texts, const char* const* names) {
  *program = new _nvrtcProgram{source};
  for (int i = 0; i < count; ++i) (*program)->headers[names[i]] = texts[i];
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  delete *program;
  return NVRTC_SUCCESS;
}

// A misaligned access, which a GPU refuses, traps.
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int, const char* const*) {
  std::string name = files::temp_directory_path() / "kernel-XXXXXX";
  const files::path folder = mkdtemp(name.data());
  program->headers["kernel.cc"] = program->source;
  for (const auto& [path, text] : program->headers) {
    files::create_directories((folder / path).parent_path());
    std::ofstream(folder / path) << text;
  }
  const bool has_compiled = Run({std::getenv("STAND_IN_COMPILER"),
                                 "-std=c++20",
                                 "-O1",
                                 "-w",
                                 "-pipe",
                                 "-shared",
                                 "-fPIC",
                                 "-nostdinc",
                                 "-nostdlib",
                                 "-fno-exceptions",
                                 "-fno-gnu-unique",
                                 "-ffp-contract=off",
                                 "-fsanitize=alignment",
                                 "-fsanitize-trap=alignment",
                                 "-Wl,-Bsymbolic",
                                 "-include",
                                 std::getenv("STAND_IN_PRELUDE"),
                                 "-I",
                                 folder,
                                 folder / "kernel.cc",
                                 "-lgcc",
                                 "-o",
                                 folder / "kernel.so"});
  std::ifstream library(folder / "kernel.so", std::ios::binary);
  const std::string bytes{std::istreambuf_iterator<char>(library), {}};
  program->output = has_compiled ? std::to_string(bytes.size()) + " " + bytes : "See above.";
  files::remove_all(folder);
  const auto lock = stand_in::Lock();
  stand_in::Count("compilations");
  return has_compiled ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

#define RF_DEFINE_OUTPUT(What)                                           \
  nvrtcResult nvrtcGet##What##Size(nvrtcProgram program, size_t* size) { \
    *size = program->output.size();                                      \
    return NVRTC_SUCCESS;                                                \
  }                                                                      \
  nvrtcResult nvrtcGet##What(nvrtcProgram program, char* output) {       \
    program->output.copy(output, program->output.size());                \
    return NVRTC_SUCCESS;                                                \
  }

RF_DEFINE_OUTPUT(CUBIN)
RF_DEFINE_OUTPUT(PTX)
RF_DEFINE_OUTPUT(ProgramLog)
