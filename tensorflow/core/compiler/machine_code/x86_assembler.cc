// Writes a kernel's loops as AVX2 code, which processors with AVX-512 run too.
#include "tensorflow/core/compiler/machine_code/register_allocation.h"

#ifdef __x86_64__
#include <algorithm>
#include <cstddef>
#include <map>

#define XBYAK_NO_OP_NAMES
#include "xbyak/xbyak.h"
#endif

namespace rillflow::machine_code {

#ifdef __x86_64__
namespace {

using Xbyak::Address;
using Xbyak::Label;
using Xbyak::Operand;
using Xbyak::Reg64;
using Xbyak::RegExp;
using Xbyak::Xmm;
using Xbyak::Ymm;

constexpr int kVectorBytes = 32;

// The constants come first, then the function. It follows the System V calling convention.
class Assembler : public Xbyak::CodeGenerator {
 public:
  Assembler(const Blocks& blocks, std::span<uint8_t> buffer)
      : CodeGenerator(buffer.size(), buffer.data()), blocks_(blocks) {}

  // Returns the offset of the function.
  int64_t Run() {
    WriteConstants();
    const int64_t entry = getSize();
    FindOperands();
    Enter();
    Write(blocks_.before_rows);
    Label row;
    L(row);
    WriteRow();
    dec(rows_);
    jnz(row, T_NEAR);
    Leave();
    return entry;
  }

 private:
  void WriteConstants() {
    // A mask of the first lanes is a window on these.
    L(tail_masks_);
    for (int lane = 0; lane < 2 * kLanes; ++lane) dd(lane < kLanes ? ~0u : 0);
    L(constants_);
    for (uint32_t bits : blocks_.constants) {
      for (int lane = 0; lane < kLanes; ++lane) dd(bits);
    }
  }

  void FindOperands() {
    for (const Block* block : {&blocks_.before_elements, &blocks_.for_one_vector}) {
      for (const Placed& placed : *block) {
        if (!placed.instruction || !IsMemoryAccess(placed.instruction->opcode)) continue;
        const int operand = placed.instruction->immediate;
        const auto entry = moving_.try_emplace(operand, -1).first;
        const bool wants_pointer = block == &blocks_.for_one_vector && entry->second < 0;
        if (wants_pointer && num_pointers_ < std::size(pointers_)) entry->second = num_pointers_++;
      }
    }
  }

  void Enter() {
    push(rbp);
    mov(rbp, rsp);
    for (int i = kFirstSaved; i < num_pointers_; ++i) push(pointers_[i]);
    sub(rsp, blocks_.stack_vectors * kVectorBytes);
    and_(rsp, -kVectorBytes);
  }

  void Leave() {
    L(stop_);
    mov(rax, rows_);
    for (int i = kFirstSaved; i < num_pointers_; ++i) {
      mov(pointers_[i], ptr[rbp - 8 * (i - kFirstSaved + 1)]);
    }
    leave();
    vzeroupper();
    ret();
  }

  void WriteRow() {
    Write(blocks_.before_elements);
    for (auto [operand, pointer] : moving_) {
      if (pointer >= 0) mov(pointers_[pointer], DataOf(operand));
    }
    xor_(index_, index_);
    if (blocks_.width > 1) WriteLoop(blocks_.for_many_vectors, blocks_.width);
    WriteLoop(blocks_.for_one_vector, 1);
    Label done;
    mov(rest_, count_);
    sub(rest_, index_);
    jz(done, T_NEAR);
    Write(blocks_.for_one_vector, /*is_tail=*/true);
    L(done);
    for (auto [operand, pointer] : moving_) {
      mov(rax, ptr[cursors_ + operand * sizeof(Cursor) + offsetof(Cursor, step)]);
      add(DataOf(operand), rax);
    }
  }

  void WriteLoop(const Block& block, int width) {
    Label again, done;
    lea(rest_, ptr[count_ - width * kLanes]);
    cmp(index_, rest_);
    jg(done, T_NEAR);
    L(again);
    Write(block);
    add(index_, width * kLanes);
    cmp(index_, rest_);
    jle(again, T_NEAR);
    L(done);
  }

  Address DataOf(int operand) { return qword[cursors_ + operand * sizeof(Cursor)]; }

  Address MemoryAt(Place place) {
    const int offset = place.index * kVectorBytes;
    return place.kind == Place::kStack ? yword[rsp + offset] : yword[rip + constants_ + offset];
  }

  // Where the instruction's first element lies. It may set rax.
  RegExp Elements(const Placed& placed, int element_size) {
    const int operand = placed.instruction->immediate;
    const int pointer = placed.instruction->pace == Pace::kPerElement ? moving_[operand] : -1;
    if (pointer < 0) mov(rax, DataOf(operand));
    if (placed.instruction->pace != Pace::kPerElement) return rax;
    return (pointer < 0 ? rax : pointers_[pointer]) + index_ * element_size +
           placed.vector * kLanes * element_size;
  }

  void Write(const Block& block, bool is_tail = false) {
    for (const Placed& placed : block) {
      const Place* inputs = placed.inputs;
      const Place* in_memory = std::find_if(
          inputs, inputs + 3, [](Place place) { return place.kind && !place.is_register(); });
      const Ymm last(inputs[inputs[1].kind ? 1 : 0].index & 15);
      if (!placed.instruction && !placed.result.is_register()) {
        vmovaps(MemoryAt(placed.result), last);
      } else if (placed.instruction && IsMemoryAccess(placed.instruction->opcode)) {
        placed.instruction->has_result() ? WriteLoad(placed, is_tail) : WriteStore(placed, is_tail);
      } else if (in_memory != inputs + 3) {
        WriteComputation(placed, MemoryAt(*in_memory));
      } else {
        WriteComputation(placed, last);
      }
    }
  }

  void WriteLoad(const Placed& placed, bool is_tail) {
    const Ymm result(placed.result.index);
    const bool has_bytes = placed.instruction->opcode == Opcode::kLoadBytes;
    if (is_tail && !has_bytes) {
      lea(rax, ptr[rip + tail_masks_ + kVectorBytes]);
      for (int byte = 0; byte < sizeof(float); ++byte) sub(rax, rest_);
      vmovups(result, ptr[rax]);
    }
    const RegExp from = Elements(placed, has_bytes ? 1 : sizeof(float));
    if (placed.instruction->pace != Pace::kPerElement) {
      has_bytes ? vpbroadcastb(result, ptr[from]) : vbroadcastss(result, ptr[from]);
    } else if (!is_tail) {
      has_bytes ? vpmovzxbd(result, ptr[from]) : vmovups(result, ptr[from]);
    } else if (!has_bytes) {
      vmaskmovps(result, result, ptr[from]);
    } else {
      Label done;
      vpxor(low_spare_, low_spare_, low_spare_);
      for (int lane = 0; lane < kLanes - 1; ++lane) {
        cmp(rest_, lane);
        jle(done);
        vpinsrb(low_spare_, low_spare_, ptr[from + lane], lane);
      }
      L(done);
      vpmovzxbd(result, low_spare_);
    }
  }

  void WriteStore(const Placed& placed, bool is_tail) {
    const Ymm value(placed.inputs[0].index);
    const bool has_bytes = placed.instruction->opcode == Opcode::kStoreBytes;
    const int element_size = has_bytes ? 1 : sizeof(float);
    const RegExp to = Elements(placed, element_size);
    if (has_bytes) {
      vextracti128(low_spare_, value, 1);
      vpackusdw(low_spare_, Xmm(value.getIdx()), low_spare_);
      vpackuswb(low_spare_, low_spare_, low_spare_);
    }
    if (!is_tail) return has_bytes ? vmovq(ptr[to], low_spare_) : vmovups(ptr[to], value);
    // In pieces, because masked stores are slow on AMD's processors.
    if (!has_bytes) vmovaps(spare_, value);
    lea(rax, ptr[to]);
    for (int lanes = kLanes / 2; lanes > 0; lanes /= 2) {
      Label skip;
      test(rest_, lanes);
      jz(skip);
      WritePiece(lanes * element_size);
      L(skip);
    }
  }

  // Stores the first bytes of the spare register at rax, and moves both on.
  void WritePiece(int bytes) {
    if (bytes == 16) vmovups(ptr[rax], low_spare_);
    if (bytes == 8) vmovq(ptr[rax], low_spare_);
    if (bytes == 4) vmovd(ptr[rax], low_spare_);
    if (bytes == 2) vpextrw(ptr[rax], low_spare_, 0);
    if (bytes == 1) vpextrb(ptr[rax], low_spare_, 0);
    bytes == 16 ? vextractf128(low_spare_, spare_, 1) : vpsrldq(low_spare_, low_spare_, bytes);
    add(rax, bytes);
  }

  // `b` is the input in memory if there is one, or else the second.
  void WriteFusedMultiplyAdd(const Placed& placed, const Operand& b) {
    using Form = void (CodeGenerator::*)(const Xmm&, const Xmm&, const Operand&);
    static constexpr Form kForms[][3] = {
        {&Assembler::vfmadd132ps, &Assembler::vfmadd213ps, &Assembler::vfmadd231ps},
        {&Assembler::vfnmadd132ps, &Assembler::vfnmadd213ps, &Assembler::vfnmadd231ps},
        {&Assembler::vfmsub132ps, &Assembler::vfmsub213ps, &Assembler::vfmsub231ps}};
    const auto [first, second, addend] = placed.inputs;
    const int form = placed.result == addend ? 2 : addend.is_register() ? 0 : 1;
    const Place other = form == 2 ? first : form == 0 ? addend : second;
    const int kind =
        static_cast<int>(placed.instruction->opcode) - static_cast<int>(Opcode::kMulAdd);
    (this->*kForms[kind][form])(Ymm(placed.result.index), Ymm(other.index), b);
  }

  // `b` is the input that may lie in memory.
  void WriteComputation(const Placed& placed, const Operand& b) {
    const Ymm result(placed.result.index);
    if (!placed.instruction) return vmovaps(result, b);
    const Ymm a(placed.inputs[0].is_register() ? placed.inputs[0].index : 0);
    const uint8_t immediate = placed.instruction->immediate;
    using enum Opcode;
    // clang-format off
    switch (placed.instruction->opcode) {
      case kStopUnless: vmovmskps(eax, a); cmp(eax, 0xff); return jne(stop_, T_NEAR);
      case kAdd: return vaddps(result, a, b);
      case kSub: return vsubps(result, a, b);
      case kMul: return vmulps(result, a, b);
      case kDiv: return vdivps(result, a, b);
      case kMin: return vminps(result, a, b);
      case kMax: return vmaxps(result, a, b);
      case kSqrt: return vsqrtps(result, b);
      case kIntToFloat: return vcvtdq2ps(result, b);
      case kAnd: return vandps(result, a, b);
      case kAndNot: return vandnps(result, a, b);
      case kOr: return vorps(result, a, b);
      case kXor: return vxorps(result, a, b);
      case kBlend: return vblendvps(result, a, b, Ymm(placed.inputs[2].index));
      case kCompare: return vcmpps(result, a, b, immediate);
      case kRound: return vroundps(result, b, immediate);
      case kShiftLeft: return vpslld(result, a, immediate);
      case kShiftRight: return vpsrld(result, a, immediate);
      case kIntAdd: return vpaddd(result, a, b);
      case kIntSub: return vpsubd(result, a, b);
      case kIntMul: return vpmulld(result, a, b);
      case kIntMin: return vpminsd(result, a, b);
      case kIntMax: return vpmaxsd(result, a, b);
      case kIntEqual: return vpcmpeqd(result, a, b);
      case kIntGreater: return vpcmpgtd(result, a, b);
      default: return WriteFusedMultiplyAdd(placed, b);
    }
    // clang-format on
  }

  const Blocks& blocks_;
  const Reg64 cursors_ = rdi, rows_ = rsi, count_ = rdx, index_ = rcx;
  // A loop's last index, or the length of the tail.
  const Reg64 rest_ = r10;
  const Reg64 pointers_[8] = {r8, r9, r11, rbx, r12, r13, r14, r15};
  static constexpr int kFirstSaved = 3;
  const Ymm spare_{kNumRegisters};
  const Xmm low_spare_{kNumRegisters};
  // The operands that move from row to row, and which pointer holds each, or -1.
  std::map<int, int> moving_;
  int num_pointers_ = 0;
  Label tail_masks_, constants_, stop_;
};

// More than the code can take.
int64_t BufferBytes(const Blocks& blocks) {
  int64_t bytes = 512 + blocks.constants.size() * kVectorBytes;
  for (const Block* block : {&blocks.before_rows, &blocks.before_elements, &blocks.for_one_vector,
                             &blocks.for_many_vectors}) {
    for (const Placed& placed : *block) {
      bytes += placed.instruction && IsMemoryAccess(placed.instruction->opcode) ? 320 : 32;
    }
  }
  return bytes;
}

}  // namespace

std::unique_ptr<Kernel> Assemble(const VectorCode& code) {
  const Blocks blocks = AllocateRegisters(code);
  std::vector<uint8_t> buffer(BufferBytes(blocks));
  Assembler assembler(blocks, buffer);
  const int64_t entry = assembler.Run();
  return std::make_unique<Kernel>(std::span(buffer).first(assembler.getSize()), entry);
}
#else
std::unique_ptr<Kernel> Assemble(const VectorCode&) { return nullptr; }
#endif

}  // namespace rillflow::machine_code
