// Loading and running kernels. Each thread of a block is a fiber, which a barrier suspends.
#include <dlfcn.h>
#include <elf.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string_view>

#include "tensorflow/core/cuda/stand_in/machine.h"

using namespace stand_in;

// Saves this stack's pointer in the first argument, and goes on with the second.
extern "C" void SwitchStack(void** from, void* to);
asm(R"(
  .text
  .hidden SwitchStack
  .globl SwitchStack
SwitchStack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
)");

// A real GPU's code has no library, and its kernels do nothing here.
struct CUmod_st {
  void* library = nullptr;
  std::string_view image;
};

struct CUfunc_st {
  void (*body)(const void*) = nullptr;
  long argument_bytes = 0;
  unsigned *thread, *block, *blocks;
};

namespace {

constexpr int kMostThreads = 1024, kStackWords = 1 << 13, kSavedRegisters = 6;

struct Fiber {
  void* stack_pointer;
  bool has_ended;
  alignas(16) void* stack[kStackWords];
};

Fiber fibers[kMostThreads];
Fiber* running;
void* scheduler;
const CUfunc_st* kernel;
const void* kernel_arguments;

void Barrier() { SwitchStack(&running->stack_pointer, scheduler); }

void StartFiber() {
  kernel->body(kernel_arguments);
  running->has_ended = true;
  Barrier();
}

// Between barriers the threads take turns in alternating order, so that a race shows.
void RunBlock(const CUfunc_st& function, unsigned threads, bool goes_up) {
  for (unsigned i = 0; i < threads; ++i) {
    void** const entry = fibers[i].stack + kStackWords - 2;
    *entry = reinterpret_cast<void*>(StartFiber);
    fibers[i].stack_pointer = entry - kSavedRegisters;
    fibers[i].has_ended = false;
  }
  for (unsigned ended = 0; ended == 0; goes_up = !goes_up) {
    for (unsigned turn = 0; turn < threads; ++turn) {
      running = &fibers[*function.thread = goes_up ? turn : threads - 1 - turn];
      SwitchStack(&scheduler, running->stack_pointer);
      ended += running->has_ended;
    }
    Require(ended == 0 || ended == threads, "every thread of a block reaches each barrier");
  }
}

}  // namespace

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  if (CurrentDevice() < 0) return CUDA_ERROR_INVALID_CONTEXT;
  if (std::memcmp(image, ELFMAG, SELFMAG) == 0) {
    const auto& header = *static_cast<const Elf64_Ehdr*>(image);
    if (header.e_machine != EM_CUDA) return CUDA_ERROR_INVALID_IMAGE;
    *module = new CUmod_st{nullptr, {static_cast<const char*>(image), header.e_shoff}};
    return CUDA_SUCCESS;
  }
  char* bytes;
  const long size = std::strtol(static_cast<const char*>(image), &bytes, 10);
  std::string path = std::filesystem::temp_directory_path() / "module-XXXXXX";
  const int file = mkstemp(path.data());
  const bool is_written = write(file, bytes + 1, size) == size;
  close(file);
  *module = new CUmod_st{is_written ? dlopen(path.c_str(), RTLD_NOW) : nullptr};
  unlink(path.c_str());
  return (*module)->library ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  const auto lock = Lock();
  Count(name);
  CUfunc_st& found = *(*function = new CUfunc_st);
  if (!module->library) {
    const bool is_there =
        module->image.find(std::string(".text.") + name + '\0') != std::string::npos;
    return is_there ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
  }
  const auto find = [&]<typename T>(T& pointer, const char* symbol) {
    return pointer = reinterpret_cast<T>(dlsym(module->library, symbol));
  };
  const long* bytes;
  void (**barrier)();
  if (!find(found.body, name)) return CUDA_ERROR_NOT_FOUND;
  found.argument_bytes = *find(bytes, "kArgumentBytes");
  *find(barrier, "__syncthreads") = Barrier;
  find(found.thread, "threadIdx"), find(found.block, "blockIdx"), find(found.blocks, "gridDim");
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                        unsigned threads, unsigned threads_y, unsigned threads_z,
                        unsigned shared_bytes, CUstream stream, void** parameters, void**) {
  const auto lock = Lock();
  Require(blocks_y * blocks_z * threads_y * threads_z == 1 && shared_bytes == 0,
          "a launch is flat");
  if (blocks == 0 || blocks > INT32_MAX || threads == 0 || threads > kMostThreads ||
      function->argument_bytes > 4096) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  Count("launches");
  const char* const given = static_cast<char*>(parameters[0]);
  Queue(stream, [=, arguments = std::vector(given, given + function->argument_bytes)] {
    if (!function->body) return;
    kernel = function;
    kernel_arguments = arguments.data();
    // A smaller grid makes the kernel stride over its work, as a huge tensor would.
    *function->blocks = blocks > 2 ? blocks / 2 : blocks;
    for (unsigned block = *function->blocks; block-- > 0;) {
      *function->block = block;
      RunBlock(*function, threads, block % 2);
    }
  });
  return CUDA_SUCCESS;
}
