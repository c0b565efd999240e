// Cuts a fused program into stages, and gives what passes between them registers.
#include <algorithm>
#include <numeric>
#include <tuple>

#include "tensorflow/core/compiler/fused_program.h"

namespace rillflow {
namespace {

// These bound a kernel's code and its stack, and let a long, regular program repeat its kernels.
constexpr int kMostOpsInKernel = 60;
// Shorter runs would leave most lanes idle, so their operands are written out first.
constexpr int64_t kLeastRun = 4;

int64_t SizeOf(const TensorType* type) { return type->shape.num_elements(); }

}  // namespace

class StagePlanner {
 public:
  StagePlanner(FusedProgram& program, std::span<const FusedOp> ops, std::span<const int> outputs)
      : program_(program), ops_(ops), first_result_(program.num_inputs_) {
    values_.resize(first_result_ + ops.size());
    program.ports_.resize(first_result_ + outputs.size());
    for (int i = 0; i < first_result_; ++i) values_[i].location.index = i;
    for (int i = 0; i < outputs.size(); ++i) {
      values_[outputs[i]].location.index = first_result_ + i;
      values_[outputs[i]].last_use = ops.size();
    }
    for (int i = 0; i < ops.size(); ++i) {
      if (!ops[i].band) continue;
      Held& held = values_[first_result_ + i];
      if (held.location.index < 0) held = values_[first_result_ + i - 1];
      held.is_spread = true;
    }
  }

  void Run() {
    OrderOps();
    for (int position = 0; position < order_.size(); ++position) {
      for (auto [value, type, band] : ops_[order_[position]].operands) {
        values_[value].last_use = std::max(values_[value].last_use, position);
      }
    }
    for (int begin = 0; begin < order_.size(); begin = end_) {
      end_ = begin + 1;
      while (end_ < order_.size() && end_ - begin < kMostOpsInKernel &&
             ops_[order_[end_]].operation && keys_[order_[end_]] == keys_[order_[begin]]) {
        ++end_;
      }
      AddStage(std::span(order_).subspan(begin, end_ - begin));
    }
    program_.ChooseTiles(widest_row_bytes_, cost_of_row_);
  }

 private:
  struct Held {
    Location location;
    // The position of the last op that reads it.
    int last_use = -1;
    // Its number in the kernel that is being described, if that makes it.
    int in_kernel = -1;
    bool is_spread = false;
  };

  // An op comes one level after each operand that it cannot share a loop with, so the ops of a
  // level that have machine code and one size can share a kernel.
  void OrderOps() {
    for (const FusedOp& op : ops_) {
      const int64_t size = op.kind == FusedOp::kElementwise ? SizeOf(op.type) : -keys_.size() - 1;
      Key key{0, op.operation.has_value(), size};
      for (auto [value, type, band] : op.operands) {
        if (value < first_result_) continue;
        const Key& maker = keys_[value - first_result_];
        const bool is_alike = maker.has_machine_code == key.has_machine_code && maker.size == size;
        key.level = std::max(key.level, maker.level + !is_alike);
      }
      keys_.push_back(key);
    }
    order_.resize(ops_.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](int op) -> const Key& { return keys_[op]; });
  }

  Location Sized(Location location, const TensorType* type) const {
    location.element_size = DTypeSize(type->dtype);
    location.width = SizeOf(type) / program_.rows_;
    return location;
  }

  int NewRegister() {
    if (free_registers_.empty()) return program_.num_registers_++;
    const int index = free_registers_.back();
    free_registers_.pop_back();
    return index;
  }

  void Push(const FusedOp& op, Stage stage) {
    program_.stages_.push_back(std::move(stage));
    program_.stage_nodes_.push_back(op.node);
  }

  // The index among the stage's accesses of the op's operand.
  int Read(const FusedOp& op, FusedOperand operand) {
    Held& held = values_[operand.value];
    Access access{Sized(held.location, operand.type)};
    if (operand.band) {
      access.spread = Spread::Of(operand.band);
    } else if (op.kind == FusedOp::kElementwise) {
      access.spread = Spread::Of(operand.type->shape, op.type->shape);
    }
    held.is_spread |= !access.spread.is_whole();
    if (access.spread.is_whole()) Widen(access.location);
    // Each operand of a loop has an access of its own.
    for (int i = 0; is_kernel_ && i < accesses_.size(); ++i) {
      if (read_[i] == operand.value && accesses_[i].spread == access.spread) return i;
    }
    accesses_.push_back(std::move(access));
    read_.push_back(operand.value);
    return accesses_.size() - 1;
  }

  void Widen(const Location& location) {
    widest_row_bytes_ = std::max(widest_row_bytes_, location.width * location.element_size);
  }

  // Writes out the general spreads, and notes the registers that are free after the stage.
  void FinishReading(const FusedOp& op, bool spreads_in_place) {
    for (int i = 0; i < read_.size(); ++i) {
      Access& access = accesses_[i];
      if (!access.spread.is_general() || spreads_in_place) continue;
      const Location copy{NewRegister(), true, access.location.element_size,
                          SizeOf(op.type) / program_.rows_};
      Widen(copy);
      Push(op, SpreadStage(std::exchange(access, {copy}), copy));
      dying_.push_back(copy);
    }
    for (int i = 0; i < read_.size(); ++i) {
      Held& held = values_[read_[i]];
      if (read_[i] < first_result_) NotePort(accesses_[i].location, read_[i]);
      if (!held.location.is_register || held.last_use >= end_ || held.last_use < 0) continue;
      held.last_use = -1;
      dying_.push_back(held.location);
    }
  }

  void NotePort(const Location& location, int value) {
    FusedProgram::Port& port = program_.ports_[values_[value].location.index];
    port.row_bytes = values_[value].is_spread ? 0 : location.width * location.element_size;
    port.element_size = location.element_size;
    port.moment = program_.stages_.size();
  }

  // A result may lie over an operand whose elements match its own one for one.
  Location Write(int op) {
    Location& location = values_[first_result_ + op].location;
    location = Sized(location, ops_[op].type);
    Widen(location);
    if (location.index >= 0) {
      NotePort(location, first_result_ + op);
      return location;
    }
    const auto donor = std::ranges::find_if(dying_, [&](const Location& operand) {
      return operand.element_size == location.element_size && operand.width == location.width;
    });
    location.is_register = true;
    location.index = donor == dying_.end() ? NewRegister() : donor->index;
    if (donor != dying_.end()) dying_.erase(donor);
    return location;
  }

  void AddStage(std::span<const int> members) {
    const FusedOp& op = ops_[members[0]];
    const auto is_spread = [&](FusedOperand operand) {
      return operand.band || (SizeOf(operand.type) != 1 && SizeOf(operand.type) != SizeOf(op.type));
    };
    is_kernel_ = op.operation &&
                 (members.size() > 1 || op.band || std::ranges::any_of(op.operands, is_spread));
    is_kernel_ ? AddKernel(members) : AddLoop(members[0]);
    const int64_t size = SizeOf(op.kind == FusedOp::kElementwise ? op.type : op.operands[0].type);
    const int cost = op.kind >= FusedOp::kSoftmax ? 6 : is_kernel_ ? 1 + members.size() : 2;
    cost_of_row_ += size / program_.rows_ * cost;
    for (const Location& location : dying_) free_registers_.push_back(location.index);
    dying_.clear(), accesses_.clear(), read_.clear();
  }

  void AddLoop(int index) {
    const FusedOp& op = ops_[index];
    for (FusedOperand operand : op.operands) Read(op, operand);
    FinishReading(op, /*spreads_in_place=*/false);
    const DType dtype = op.type->dtype;
    const Location first = accesses_[0].location;
    if (op.kind == FusedOp::kElementwise) {
      Push(op, LoopStage(op.loop, accesses_, Write(index)));
    } else if (op.kind == FusedOp::kRowReduction) {
      Push(op, RowReductionStage(op.reducer, dtype, first, Write(index)));
    } else if (op.kind == FusedOp::kColumnReduction) {
      const Location partials = values_[first_result_ + index].location;
      program_.column_reductions_.push_back({partials.index, op.reducer, dtype, first.width});
      Push(op, ColumnSumStage(dtype, first, partials));
    } else {
      Push(op, SoftmaxStage(op.kind == FusedOp::kLogSoftmax, dtype, first, Write(index)));
    }
  }

  void AddKernel(std::span<const int> members) {
    // For each operand of each op in turn: its access, or -1 if the kernel makes it.
    std::vector<int> sources;
    for (int member : members) {
      for (FusedOperand operand : ops_[member].operands) {
        sources.push_back(values_[operand.value].in_kernel >= 0 ? -1 : Read(ops_[member], operand));
      }
      values_[first_result_ + member].in_kernel = 0;
    }
    FinishReading(ops_[members[0]], CommonRun(accesses_) >= kLeastRun);

    machine_code::KernelBuilder builder;
    std::vector<int> loaded(accesses_.size(), -1);
    const int* source = sources.data();
    for (int member : members) {
      const FusedOp& op = ops_[member];
      SmallVector<int, 3> operands;
      for (auto [value, type, band] : op.operands) {
        const int access = *source++;
        if (access >= 0 && loaded[access] < 0) {
          loaded[access] = builder.Load(access, type->dtype, PaceOf(accesses_[access].spread));
        }
        operands.push_back(access >= 0 ? loaded[access] : values_[value].in_kernel);
      }
      Held& result = values_[first_result_ + member];
      result.in_kernel = builder.Apply(*op.operation, operands);
      if (result.last_use < end_) continue;
      builder.Store(accesses_.size(), op.type->dtype, result.in_kernel);
      accesses_.push_back({Write(member), op.band ? Spread::Of(op.band) : Spread()});
    }
    for (int member : members) values_[first_result_ + member].in_kernel = -1;
    Push(ops_[members[0]], MachineCodeStage(builder.Build(), accesses_));
  }

  static machine_code::Pace PaceOf(const Spread& spread) {
    using enum machine_code::Pace;
    return spread.is_scalar                                ? kFixed
           : spread.is_general() && spread.strides[0] == 0 ? kPerRow
                                                           : kPerElement;
  }

  struct Key {
    friend auto operator<=>(const Key&, const Key&) = default;
    int level;
    bool has_machine_code;
    // Unlike any other op's if it is not elementwise.
    int64_t size;
  };

  FusedProgram& program_;
  const std::span<const FusedOp> ops_;
  const int first_result_;
  std::vector<Held> values_;
  std::vector<Key> keys_;
  std::vector<int> order_;
  std::vector<int> free_registers_;
  int64_t widest_row_bytes_ = 1;
  int64_t cost_of_row_ = 0;

  // Of the stage that is being added: the position after its last op, and what it reads.
  int end_ = 0;
  bool is_kernel_ = false;
  std::vector<Access> accesses_;
  std::vector<int> read_;
  std::vector<Location> dying_;
};

FusedProgram::FusedProgram(int64_t rows, int num_inputs, std::span<const FusedOp> ops,
                           std::span<const int> outputs)
    : rows_(rows), num_inputs_(num_inputs) {
  for (const FusedOp& op : ops) {
    if (nodes_.empty() || nodes_.back() != op.node) nodes_.push_back(op.node);
  }
  StagePlanner(*this, ops, outputs).Run();
}

}  // namespace rillflow
