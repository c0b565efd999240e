#include "tensorflow/core/cuda/programs/program_launch.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "tensorflow/core/cuda/programs/launch.h"

namespace rillflow::cuda {
namespace {

constexpr int64_t kWidestAccess = 16;
// Fewer elements do not fill a GPU even with a thread for each.
constexpr int64_t kLeastWorthPacking = 4096;

bool IsImmediate(const Tensor& tensor) {
  return tensor.size() == 1 && tensor.bytes() <= 8 && !HomeOf(tensor);
}

int64_t AddressOf(const Operand& operand) {
  return AsAddress(operand.tensor.data()) +
         operand.layout.offset * static_cast<int64_t>(DTypeSize(operand.tensor.dtype()));
}

}  // namespace

ProgramLaunch::ProgramLaunch(const Program& program, IntSpan box, std::vector<Operand> operands)
    : program_(program), operands_(std::move(operands)) {
  for (int i = 0; i < program.inputs_.size(); ++i) {
    Tensor& tensor = operands_[i].tensor;
    if (tensor && !IsImmediate(tensor)) tensor = Gpu::Current().Fetch(tensor);
  }
  MergeAxes(box);
}

// Drops axes of size one, and joins those that every operand runs through evenly.
void ProgramLaunch::MergeAxes(IntSpan box) {
  for (int axis = 0; axis < box.size(); ++axis) {
    if (box[axis] == 1) continue;
    const int last = box_.size() - 1;
    const bool joins =
        last >= 0 && std::ranges::all_of(operands_, [&](const Operand& operand) {
          return operand.layout.strides[last] == operand.layout.strides[axis] * box[axis];
        });
    joins ? void(box_.back() *= box[axis]) : box_.push_back(box[axis]);
    for (Operand& operand : operands_) {
      operand.layout.strides[box_.size() - 1] = operand.layout.strides[axis];
    }
  }
  for (Operand& operand : operands_) {
    if (box_.empty()) operand.layout.strides = {1};
    operand.layout.strides.resize(std::max(box_.size(), 1));
  }
  if (box_.empty()) box_.push_back(1);
}

DType ProgramLaunch::DTypeOf(int operand) const {
  const int inputs = program_.inputs_.size();
  return program_
      .dtypes_[operand < inputs ? program_.inputs_[operand] : program_.outputs_[operand - inputs]];
}

ProgramLaunch::Access ProgramLaunch::AccessOf(const Operand& operand, int lanes) const {
  if (!operand.tensor) return kPosition;
  if (IsImmediate(operand.tensor)) return kImmediate;
  const Dims& strides = operand.layout.strides;
  if (std::ranges::count(strides, 0) == strides.size()) return kUniform;
  const int64_t alignment =
      std::min<int64_t>(lanes * DTypeSize(operand.tensor.dtype()), kWidestAccess);
  const bool is_aligned = AddressOf(operand) % alignment == 0;
  if (is_aligned && strides == Strides(box_)) return kDense;
  if (lanes == 1) return kStrided;
  if (strides.back() == 0) return kRepeated;
  const bool rows_are_aligned = std::all_of(strides.begin(), strides.end() - 1,
                                            [&](int64_t stride) { return stride % lanes == 0; });
  return is_aligned && strides.back() == 1 && rows_are_aligned ? kPacked : kStrided;
}

void ProgramLaunch::Queue() {
  if (Shape(box_).num_elements() < kLeastWorthPacking) return QueueWith(1);
  int64_t widest = 2;
  for (int i = 0; i < operands_.size(); ++i) {
    if (operands_[i].tensor.size() > 1) widest = std::max<int64_t>(widest, DTypeSize(DTypeOf(i)));
  }
  const int lanes = kWidestAccess / widest;
  if (box_.size() > 1) return QueueWith(AlignmentOf(box_.back(), lanes));
  const int64_t rest = box_[0] % lanes, packed = box_[0] -= rest;
  QueueWith(lanes);
  if (rest == 0) return;
  box_[0] = rest;
  for (Operand& operand : operands_) operand.layout.offset += packed * operand.layout.strides[0];
  QueueWith(1);
}

// The arguments are the size, the box's inner sizes, and each operand's start and any strides.
void ProgramLaunch::QueueWith(int lanes) {
  constexpr int64_t kNarrowLimit = 1 << 30, kMostWords = 4096 / sizeof(int64_t);
  const int64_t size = Shape(box_).num_elements();
  bool is_narrow = size < kNarrowLimit;
  std::vector<int64_t> words = {size};
  words.insert(words.end(), box_.begin() + 1, box_.end());
  std::string accesses;
  for (const Operand& operand : operands_) {
    const Access access = AccessOf(operand, lanes);
    accesses += access;
    int64_t reach = 0;
    for (int axis = 0; axis < box_.size(); ++axis) {
      reach += std::abs(operand.layout.strides[axis]) * (box_[axis] - 1);
    }
    is_narrow &= reach < kNarrowLimit;
    words.push_back(access == kPosition ? operand.layout.offset : AddressOf(operand));
    if (access == kImmediate)
      std::memcpy(&words.back(), operand.tensor.data(), operand.tensor.bytes());
    if (HasStrides(access)) {
      words.insert(words.end(), operand.layout.strides.begin(), operand.layout.strides.end());
    }
  }
  if (words.size() > kMostWords) {
    Throw(Code::kUnimplemented, "a GPU kernel cannot stride over ", operands_.size(),
          " tensors along the ", box_.size(), " axes of ", Shape(box_));
  }
  const std::string key = StrCat("Program<", accesses, lanes, is_narrow, box_.size(),
                                 program_.statements_, StrJoin(program_.outputs_));
  LaunchSource(
      key, [&] { return Source(accesses, lanes, is_narrow, words.size()); },
      BlocksFor(size / lanes), words.data());
}

std::string ProgramLaunch::Source(const std::string& accesses, int lanes, bool is_narrow,
                                  int words) const {
  const int rank = box_.size(), inputs = program_.inputs_.size();
  std::string coordinates = "    Unsigned rest = item;\n", loads, results, stores;
  for (int axis = rank - 1; axis > 0; --axis) {
    coordinates += StrCat("    const Index at", axis, " = rest % Unsigned(word[", axis,
                          "]);\n    rest /= Unsigned(word[", axis, "]);\n");
  }
  coordinates += "    const Index at0 = rest;\n";
  for (int i = 0, next = rank; i < accesses.size(); ++i) {
    const char access = accesses[i];
    const std::string_view type = TypeName(DTypeOf(i));
    const std::string start = StrCat("word[", next++, "]"), name = StrCat("operand", i);
    std::string offset = access == kDense ? "item" : "0", step;
    for (int axis = 0; HasStrides(access) && axis < rank; ++axis) {
      step = StrCat("Index(word[", next++, "])");
      offset += StrCat(" + at", axis, " * ", step);
    }
    const std::string pack = StrCat("Pack<", type, ", ", lanes, ">");
    const std::string place = StrCat("reinterpret_cast<", type, "*>(", start, ") + (", offset, ")",
                                     access == kStrided ? StrCat(", ", step) : "");
    if (i >= inputs) {
      loads += StrCat("    ", pack, " ", name, ";\n");
      results += StrCat("      ", name, ".lanes[lane] = v", program_.outputs_[i - inputs], ";\n");
      stores += StrCat("    ", name, ".Store(", place, ");\n");
      continue;
    }
    const std::string load =
        access == kPosition    ? StrCat("Count<int64_t>(", start, " + ", offset, ", ", step, ")")
        : access == kImmediate ? StrCat("Repeat(BitCast<", type, ">(", start, "))")
        : access == kUniform || access == kRepeated ? StrCat("Repeat(*(", place, "))")
                                                    : StrCat("Load(", place, ")");
    loads += StrCat("    const auto ", name, " = ", pack, "::", load, ";\n");
  }
  const bool computes = program_.statements_.find("Evaluate") != std::string::npos;
  const std::string_view index = is_narrow ? "int32_t" : "int64_t";
  return StrCat(computes ? "#include \"tensorflow/core/kernels/cuda/formulas.h\"\n" : "",
                "#include \"tensorflow/core/kernels/cuda/packs.h\"\n"
                "namespace rillflow::cuda {\nRF_KERNEL(ProgramKernel, Words<",
                words, ">) {\n  using Index = ", index, ";\n  using Unsigned = u", index,
                ";\n  const auto& word = arguments.words;\n  for (int64_t item = FirstItem() * ",
                lanes, "; item < word[0]; item += ItemStep() * ", lanes, ") {\n",
                std::ranges::any_of(accesses, HasStrides) ? coordinates : "", loads,
                "#pragma unroll\n    for (int lane = 0; lane < ", lanes, "; ++lane) {\n",
                program_.statements_, results, "    }\n", stores, "  }\n}\n}\n");
}

}  // namespace rillflow::cuda
