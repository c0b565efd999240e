#include "tensorflow/core/platform/file_streams.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cstring>

namespace rillflow::files {
namespace {

constexpr size_t kBufferSize = 128 << 10;
constexpr int64_t kLargestBuffer = 64 << 20;
// What zlib adds to the window's bits to mean gzip's framing.
constexpr int kGzipBits = 16;

}  // namespace

Compression CompressionFromName(std::string_view name) {
  if (name == "ZLIB") return Compression::kZlib;
  if (name == "GZIP") return Compression::kGzip;
  RF_REQUIRE(name.empty(), "the compression type must be '', 'ZLIB' or 'GZIP', not '", name, "'");
  return Compression::kNone;
}

class InputStream::Inflater {
 public:
  Inflater(const std::string& path, ReadableFile& file, bool is_gzip)
      : path_(path), file_(file), format_(is_gzip ? "GZIP" : "ZLIB") {
    if (inflateInit2(&stream_, MAX_WBITS + (is_gzip ? kGzipBits : 0)) != Z_OK) {
      Throw(Code::kResourceExhausted, "out of memory to decompress ", path);
    }
  }
  ~Inflater() { inflateEnd(&stream_); }

  void Rewind() {
    inflateReset(&stream_);
    stream_.avail_in = 0;
    offset_ = 0;
    is_at_pause_ = true;
  }

  size_t Read(char* to, size_t count) {
    stream_.next_out = reinterpret_cast<Bytef*>(to);
    stream_.avail_out = count;
    while (stream_.avail_out == count) {
      if (stream_.avail_in == 0) {
        stream_.next_in = reinterpret_cast<Bytef*>(input_);
        offset_ += stream_.avail_in = file_.Read(offset_, sizeof input_, input_);
      }
      const int result = inflate(&stream_, Z_NO_FLUSH);
      if (result == Z_BUF_ERROR) {
        if (is_at_pause_) break;
        Throw(Code::kDataLoss, path_, ": the ", format_, " stream is truncated at byte ", offset_);
      } else if (result == Z_STREAM_END) {
        inflateReset(&stream_);  // Another stream may follow.
        is_at_pause_ = true;
      } else if (result == Z_OK) {
        // Between two blocks, neither the last, is where a writer that has flushed leaves off.
        is_at_pause_ = (stream_.data_type & (128 | 64)) == 128 && stream_.total_out > 0;
      } else if (stream_.avail_out == count) {
        Throw(Code::kDataLoss, path_, ": not a valid ", format_, " stream near byte ",
              offset_ - stream_.avail_in, " (", stream_.msg ? stream_.msg : zError(result), ")");
      }
    }
    return count - stream_.avail_out;
  }

 private:
  const std::string& path_;
  ReadableFile& file_;
  const char* format_;
  z_stream stream_ = {};
  int64_t offset_ = 0;
  bool is_at_pause_ = true;
  char input_[kBufferSize];
};

InputStream::InputStream(const std::string& path, Compression compression, int64_t buffer_size)
    : path_(path),
      file_(OpenForReading(path)),
      capacity_(buffer_size > 0 ? std::min(buffer_size, kLargestBuffer) : kBufferSize),
      buffer_(new char[capacity_]) {
  if (compression != Compression::kNone) {
    inflater_ = std::make_unique<Inflater>(path_, *file_, compression == Compression::kGzip);
  }
}

InputStream::~InputStream() = default;

int64_t InputStream::Size() { return inflater_ ? -1 : file_->Size(); }

void InputStream::Refill() {
  buffer_offset_ += end_;
  begin_ = end_ = 0;
  end_ = inflater_ ? inflater_->Read(buffer_.get(), capacity_)
                   : file_->Read(buffer_offset_, capacity_, buffer_.get());
}

size_t InputStream::Read(char* to, size_t count) {
  size_t done = 0;
  while (done < count) {
    if (begin_ == end_ && !inflater_ && count - done >= capacity_) {
      const size_t got = file_->Read(offset(), count - done, to + done);
      Seek(offset() + got);
      return done + got;
    }
    const size_t got = Peek().copy(to + done, count - done);
    if (got == 0) break;
    Consume(got);
    done += got;
  }
  return done;
}

size_t InputStream::Read(std::string& to, size_t count) {
  const size_t start = to.size();
  if (count > capacity_)
    to.reserve(start + std::min<size_t>(count, std::max(Size() - offset(), 0L)));
  while (to.size() - start < count) {
    const std::string_view bytes = Peek().substr(0, count - (to.size() - start));
    if (bytes.empty()) break;
    to += bytes;
    Consume(bytes.size());
  }
  return to.size() - start;
}

bool InputStream::ReadLine(std::string& line) {
  line.clear();
  while (line.empty() || line.back() != '\n') {
    const std::string_view bytes = Peek();
    if (bytes.empty()) break;
    const size_t count = std::min(bytes.find('\n'), bytes.size() - 1) + 1;
    line.append(bytes.data(), count);
    Consume(count);
  }
  return !line.empty();
}

void InputStream::Seek(int64_t target) {
  RF_REQUIRE(target >= 0, "cannot seek to the negative offset ", target, " of ", path_);
  if (target >= buffer_offset_ && target - buffer_offset_ <= static_cast<int64_t>(end_)) {
    begin_ = target - buffer_offset_;
    return;
  }
  if (!inflater_ || target < buffer_offset_) {
    if (inflater_) inflater_->Rewind();
    buffer_offset_ = inflater_ ? 0 : target;
    begin_ = end_ = 0;
  }
  while (offset() < target && !Peek().empty()) {
    Consume(std::min<int64_t>(end_ - begin_, target - offset()));
  }
}

class OutputStream::Deflater {
 public:
  Deflater(const CompressionOptions& options, bool is_gzip) {
    const int bits = options.window_bits + (is_gzip && options.window_bits < 16 ? kGzipBits : 0);
    RF_REQUIRE(options.flush_mode >= Z_NO_FLUSH && options.flush_mode <= Z_FULL_FLUSH,
               "the flush mode must be from 0 to 3, not ", options.flush_mode);
    RF_REQUIRE(deflateInit2(&stream_, options.level, options.method, bits, options.memory_level,
                            options.strategy) == Z_OK,
               "zlib refuses the level ", options.level, ", method ", options.method,
               ", window bits ", options.window_bits, ", memory level ", options.memory_level,
               " or strategy ", options.strategy);
  }
  ~Deflater() { deflateEnd(&stream_); }

  void Write(std::string_view bytes, int flush_mode, WritableFile& file) {
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = bytes.size();
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(output_);
      stream_.avail_out = sizeof output_;
      deflate(&stream_, flush_mode);
      file.Append({output_, sizeof output_ - stream_.avail_out});
    } while (stream_.avail_out == 0);
  }

 private:
  z_stream stream_ = {};
  char output_[kBufferSize];
};

OutputStream::OutputStream(const std::string& path, bool append, Compression compression,
                           const CompressionOptions& options)
    : path_(path),
      deflater_(compression == Compression::kNone
                    ? nullptr
                    : std::make_unique<Deflater>(options, compression == Compression::kGzip)),
      file_(OpenForWriting(path, append)),
      flush_mode_(options.flush_mode) {}

OutputStream::~OutputStream() {
  try {
    Close();
  } catch (const std::exception&) {
  }
}

void OutputStream::RequireOpen() const {
  if (!file_) Throw(Code::kFailedPrecondition, path_, " is closed");
}

void OutputStream::Drain(WritableFile& file, int flush_mode) {
  // Emptied first, so that a failed write is not repeated on closing.
  std::string bytes;
  bytes.swap(buffer_);
  deflater_ ? deflater_->Write(bytes, flush_mode, file) : file.Append(bytes);
  bytes.clear();
  bytes.swap(buffer_);
}

void OutputStream::Write(std::string_view bytes) {
  RequireOpen();
  while (buffer_.size() + bytes.size() > kBufferSize) {
    Drain(*file_, Z_NO_FLUSH);
    if (!deflater_ && bytes.size() > kBufferSize) return file_->Append(bytes);
    buffer_ = bytes.substr(0, kBufferSize);
    bytes.remove_prefix(buffer_.size());
  }
  buffer_ += bytes;
  if (deflater_ && flush_mode_ != Z_NO_FLUSH) Drain(*file_, flush_mode_);
}

void OutputStream::Flush() {
  RequireOpen();
  Drain(*file_, Z_SYNC_FLUSH);
  file_->Flush();
}

void OutputStream::Close() {
  if (const std::unique_ptr<WritableFile> file = std::move(file_)) {
    Drain(*file, Z_FINISH);
    file->Close();
  }
}

}  // namespace rillflow::files
