#include "tensorflow/core/formats/records/records.h"

#include "tensorflow/core/formats/limits/limits.h"
#include "tensorflow/core/formats/records/checksum.h"

namespace rillflow {
namespace {

struct [[gnu::packed]] Header {
  uint64_t length;
  uint32_t checksum;
};

uint32_t ChecksumOfLength(uint64_t length) { return Masked(Checksum(BytesOf(length))); }

// A guess at why a file does not start with a record.
const char* Advice(const Header& header) {
  const std::string_view start = BytesOf(header);
  if (start.starts_with("\x1f\x8b")) return "; the file seems to need compression_type='GZIP'";
  if (start[0] == 0x78 && (0x7800 + static_cast<uint8_t>(start[1])) % 31 == 0) {
    return "; the file seems to need compression_type='ZLIB'";
  }
  return "; is this a TFRecord file?";
}

}  // namespace

int64_t MaxRecordBytes() { return LimitFromEnvironment(kRecordLimitVariable, 1 << 30); }

RecordReader::RecordReader(const std::string& path, files::Compression compression,
                           int64_t buffer_size)
    : stream_(path, compression, buffer_size), length_limit_(MaxRecordBytes()) {}

bool RecordReader::Read(std::string& record) {
  if (is_lost_) return false;
  const int64_t start = offset();
  const auto fail = [&](const char* state, const auto&... details) {
    Throw(Code::kDataLoss, state, " record at ", start, " in ", stream_.path(), details...);
  };
  // Until the record's end has been found.
  is_lost_ = true;
  Header header;
  const size_t count = stream_.Read(reinterpret_cast<char*>(&header), sizeof header);
  if (count == 0) return is_lost_ = false;
  if (count < sizeof header) fail("truncated");
  const uint64_t length = header.length;
  if (header.checksum != ChecksumOfLength(length)) {
    fail("corrupted", ": its length fails the checksum", start == 0 ? Advice(header) : "");
  }
  if (length > length_limit_) {
    fail("oversized", ": it claims ", length, " bytes, and the limit is ", length_limit_,
         ", which the environment variable ", kRecordLimitVariable, " raises");
  }
  record.clear();
  uint32_t checksum;
  if (stream_.Read(record, length) < length ||
      stream_.Read(reinterpret_cast<char*>(&checksum), sizeof checksum) < sizeof checksum) {
    fail("truncated", ": it claims ", length, " bytes");
  }
  is_lost_ = false;
  if (checksum != Masked(Checksum(record))) fail("corrupted", ": its data fails the checksum");
  return true;
}

void RecordReader::Seek(int64_t offset) {
  stream_.Seek(offset);
  is_lost_ = false;
}

void RecordWriter::Write(std::string_view record) {
  stream_.Write(BytesOf(Header{record.size(), ChecksumOfLength(record.size())}));
  stream_.Write(record);
  stream_.Write(BytesOf(Masked(Checksum(record))));
}

}  // namespace rillflow
