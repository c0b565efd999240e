// Buffered reading and writing of files from start to end, with or without compression.
#pragma once

#include "tensorflow/core/platform/file_system.h"

namespace rillflow::files {

enum class Compression { kNone, kZlib, kGzip };

// From "", "ZLIB" or "GZIP". Throws an invalid-argument error for anything else.
Compression CompressionFromName(std::string_view name);

// zlib's parameters, with its defaults.
struct CompressionOptions {
  int level = -1;
  int method = 8;
  int window_bits = 15;
  int memory_level = 9;
  int strategy = 0;
  // For each write.
  int flush_mode = 0;
};

// Offsets count uncompressed bytes. A damaged or cut compressed stream gives a data-loss error,
// after the good bytes before it. A reader at the end sees what is appended later.
class InputStream {
 public:
  // A `buffer_size` of 0 is the default.
  explicit InputStream(const std::string& path, Compression compression = Compression::kNone,
                       int64_t buffer_size = 0);
  ~InputStream();

  const std::string& path() const { return path_; }
  int64_t offset() const { return buffer_offset_ + begin_; }
  // The length of the whole stream, or -1 if only reading it would tell.
  int64_t Size();

  // The next bytes, of which there are none only at the end. They stay valid until the next call
  // other than Consume.
  std::string_view Peek() {
    if (begin_ == end_) Refill();
    return {buffer_.get() + begin_, end_ - begin_};
  }
  // Passes over some of what Peek gave.
  void Consume(size_t count) { begin_ += count; }

  // These give fewer than `count` bytes only at the end. The second appends, and allocates no more
  // than the stream really holds.
  size_t Read(char* to, size_t count);
  size_t Read(std::string& to, size_t count);
  // Replaces `line` with the next one, including its "\n" if it has one. False at the end.
  bool ReadLine(std::string& line);
  // Going back in a compressed stream reads it again from the start.
  void Seek(int64_t offset);

 private:
  class Inflater;

  void Refill();

  std::string path_;
  std::unique_ptr<ReadableFile> file_;
  std::unique_ptr<Inflater> inflater_;
  size_t capacity_;
  std::unique_ptr<char[]> buffer_;
  int64_t buffer_offset_ = 0;
  size_t begin_ = 0;
  size_t end_ = 0;
};

class OutputStream {
 public:
  explicit OutputStream(const std::string& path, bool append = false,
                        Compression compression = Compression::kNone,
                        const CompressionOptions& options = {});
  // Closes the file, but only Close reports a failure.
  ~OutputStream();

  // Write and Flush give a failed-precondition error once it is closed.
  void Write(std::string_view bytes);
  // Lets readers see all that has been written.
  void Flush();
  void Close();

 private:
  class Deflater;

  void RequireOpen() const;
  void Drain(WritableFile& file, int flush_mode);

  std::string path_;
  std::unique_ptr<Deflater> deflater_;
  std::unique_ptr<WritableFile> file_;
  std::string buffer_;
  int flush_mode_;
};

}  // namespace rillflow::files
