// The resource behind a summary writer: a file of Event records, which TensorBoard reads.
#pragma once

#include <chrono>
#include <vector>

#include "tensorflow/core/formats/message_arena.h"
#include "tensorflow/core/formats/records/records.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/runtime/turn_lock.h"

struct tensorflow_Event;

namespace rillflow {

// An event of the present time.
tensorflow_Event* NewEvent(int64_t step, MessageArena& arena);

// Safe to use from several threads.
class EventWriter : public Object {
 public:
  // Writes what is still queued, if it can.
  ~EventWriter() override;
  std::string Describe() const override { return "<summary writer>"; }

  // Starts a new file in `directory`, unless it has one open. Events wait until there are more than
  // `most_queued`, or until one comes `patience` or more after the last flush.
  void Open(const std::string& directory, const std::string& suffix, int64_t most_queued,
            std::chrono::milliseconds patience);
  // These two give a not-found error unless it is open.
  void Write(const tensorflow_Event* event, MessageArena& arena);
  void Flush();
  void Close();

 private:
  void RequireOpen() const;
  void Drain(RecordWriter& file);

  TurnLock turns_{"the summary writer"};
  std::unique_ptr<RecordWriter> file_;
  std::vector<std::string> queue_;
  int64_t most_queued_ = 0;
  std::chrono::milliseconds patience_;
  std::chrono::steady_clock::time_point flushed_;
  // The one that the queued events come from.
  int process_ = 0;
};

}  // namespace rillflow
