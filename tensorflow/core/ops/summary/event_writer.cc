#include "tensorflow/core/ops/summary/event_writer.h"

#include <unistd.h>

#include <atomic>
#include <utility>

#include "tensorflow/core/util/event.upb.h"

namespace rillflow {
namespace {

double SecondsSinceEpoch() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string Serialize(const tensorflow_Event* event, MessageArena& arena) {
  size_t size;
  const char* bytes = Allocated(tensorflow_Event_serialize(event, arena.get(), &size));
  return {bytes, size};
}

// TensorBoard reads a run's files in the order of their names.
std::string NewFileName(const std::string& suffix) {
  static std::atomic<int64_t> made = 0;
  char host[256] = {};
  gethostname(host, sizeof host - 1);
  return StrCat("events.out.tfevents.", static_cast<int64_t>(SecondsSinceEpoch()), ".", host, ".",
                getpid(), ".", made++, suffix.starts_with('.') ? "" : ".", suffix);
}

}  // namespace

tensorflow_Event* NewEvent(int64_t step, MessageArena& arena) {
  tensorflow_Event* event = Allocated(tensorflow_Event_new(arena.get()));
  tensorflow_Event_set_wall_time(event, SecondsSinceEpoch());
  tensorflow_Event_set_step(event, step);
  return event;
}

EventWriter::~EventWriter() {
  try {
    Close();
  } catch (const std::exception&) {
    // Only an explicit Close has somebody to tell.
  }
}

void EventWriter::Open(const std::string& directory, const std::string& suffix, int64_t most_queued,
                       std::chrono::milliseconds patience) {
  const std::lock_guard turn(turns_);
  if (file_) return;
  RF_REQUIRE(suffix.find('/') == suffix.npos, "filename_suffix must not hold a slash: ", suffix);
  files::MakeDirectories(directory);
  auto file = std::make_unique<RecordWriter>(files::JoinPath(directory, NewFileName(suffix)));
  MessageArena arena;
  tensorflow_Event* first = NewEvent(0, arena);
  tensorflow_Event_set_file_version(first, ToField("brain.Event:2"));
  file->Write(Serialize(first, arena));
  Drain(*file);
  file_ = std::move(file);
  most_queued_ = most_queued;
  patience_ = patience;
}

void EventWriter::Write(const tensorflow_Event* event, MessageArena& arena) {
  std::string record = Serialize(event, arena);
  const std::lock_guard turn(turns_);
  RequireOpen();
  if (process_ != getpid()) Drain(*file_);
  queue_.push_back(std::move(record));
  const bool is_late = std::chrono::steady_clock::now() - flushed_ >= patience_;
  if (std::ssize(queue_) > most_queued_ || is_late) Drain(*file_);
}

void EventWriter::Flush() {
  const std::lock_guard turn(turns_);
  RequireOpen();
  Drain(*file_);
}

void EventWriter::Close() {
  const std::lock_guard turn(turns_);
  if (const std::unique_ptr<RecordWriter> file = std::move(file_)) {
    Drain(*file);
    file->Close();
  }
}

void EventWriter::RequireOpen() const {
  if (!file_) Throw(Code::kNotFound, "the summary writer is closed, or was never opened");
}

void EventWriter::Drain(RecordWriter& file) {
  // What a forked child finds in the queue is its parent's to write.
  if (std::exchange(process_, getpid()) != getpid()) queue_.clear();
  for (const std::string& record : std::exchange(queue_, {})) file.Write(record);
  file.Flush();
  flushed_ = std::chrono::steady_clock::now();
}

}  // namespace rillflow
