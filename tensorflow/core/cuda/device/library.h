// NVIDIA's libraries, which are opened at run time so that the backend loads without them.
#pragma once

#include <string>
#include <string_view>

namespace rillflow::cuda {

class Library {
 public:
  // Takes the first of: one in the folder RILLFLOW_CUDA_LIBRARIES, one that the process has loaded,
  // one in `nvidia/<wheel_folder>/lib` among Python's packages, and the system's.
  Library(std::string file, std::string_view wheel_folder);

  const std::string& file() const { return file_; }
  bool is_loaded() const { return handle_; }
  // The loader's complaint, unless it is loaded.
  const std::string& failure() const { return failure_; }
  std::string path() const;

  // Throws if the library or the function is missing.
  void* Find(const char* function) const;

 private:
  std::string file_;
  std::string failure_;
  void* handle_ = nullptr;
};

const Library& DriverLibrary();
const Library& NvrtcLibrary();
const Library& BlasLibrary();
const Library& CudnnLibrary();
const Library& NcclLibrary();

// The function that a header declares. A header may rename it by a macro, so it is spelled late.
#define RF_IMPORT(library, function)                                  \
  ([] {                                                               \
    static auto* const found = reinterpret_cast<decltype(&function)>( \
        ::rillflow::cuda::library().Find(RF_SPELL(function)));        \
    return found;                                                     \
  }())
#define RF_SPELL(name) #name

}  // namespace rillflow::cuda
