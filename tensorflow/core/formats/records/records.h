// TFRecord files. Each record is its length in 8 bytes, the checksum of those, the data, and the
// checksum of the data.
#pragma once

#include "tensorflow/core/platform/file_streams.h"

namespace rillflow {

// The limit on a record, which holds for lines and CSV rows too.
inline constexpr char kRecordLimitVariable[] = "RILLFLOW_MAX_RECORD_BYTES";
int64_t MaxRecordBytes();

class RecordReader {
 public:
  explicit RecordReader(const std::string& path,
                        files::Compression compression = files::Compression::kNone,
                        int64_t buffer_size = 0);

  // Replaces `record` with the next one, or returns false at the end. Damage gives a data-loss
  // error with the file and the offset, and so does a length above the limit. The next call then
  // goes on with the following record if that can be found, and else returns false.
  bool Read(std::string& record);

  // Where the next record starts, in uncompressed bytes.
  int64_t offset() const { return stream_.offset(); }
  void Seek(int64_t offset);

 private:
  files::InputStream stream_;
  uint64_t length_limit_;
  bool is_lost_ = false;
};

class RecordWriter {
 public:
  explicit RecordWriter(const std::string& path,
                        files::Compression compression = files::Compression::kNone,
                        const files::CompressionOptions& options = {})
      : stream_(path, false, compression, options) {}

  void Write(std::string_view record);
  void Flush() { stream_.Flush(); }
  void Close() { stream_.Close(); }

 private:
  files::OutputStream stream_;
};

}  // namespace rillflow
