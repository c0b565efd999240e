// Decompressing strings.
#include <zlib.h>

#include <algorithm>
#include <memory>

#include "tensorflow/core/formats/limits/limits.h"
#include "tensorflow/core/ops/strings/each_string.h"

namespace rillflow {
namespace {

constexpr const char* kLimitVariable = "RILLFLOW_MAX_DECOMPRESSED_BYTES";

// Several gzip members in a row are one text. Whatever follows a zlib stream is ignored.
std::string Inflate(std::string_view bytes, bool is_gzip, uint64_t limit) {
  constexpr size_t kMostAtOnce = 1 << 30;
  z_stream stream = {};
  if (inflateInit2(&stream, MAX_WBITS + (is_gzip ? 16 : 0)) != Z_OK) {
    Throw(Code::kResourceExhausted, "out of memory for decompression");
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  std::string text;
  size_t size = 0, offset = 0;
  for (bool is_done = bytes.empty(); !is_done;) {
    if (size == text.size()) text.resize(std::min(limit + 1, 2 * std::max(size, bytes.size())));
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data() + offset));
    stream.avail_in = std::min(bytes.size() - offset, kMostAtOnce);
    stream.next_out = reinterpret_cast<Bytef*>(text.data() + size);
    stream.avail_out = std::min(text.size() - size, kMostAtOnce);
    const int status = inflate(&stream, Z_NO_FLUSH);
    offset = reinterpret_cast<const char*>(stream.next_in) - bytes.data();
    size = reinterpret_cast<char*>(stream.next_out) - text.data();
    if (size > limit) {
      Throw(Code::kResourceExhausted, "a string decompresses to more than ", limit, " bytes; set ",
            kLimitVariable, " to allow it");
    }
    if (status == Z_STREAM_END) {
      is_done = !is_gzip || offset == bytes.size();
      inflateReset(&stream);
    } else if (status != Z_OK) {
      Throw(Code::kDataLoss, "the compressed data is damaged at offset ", offset, ": ",
            stream.msg ? stream.msg : "it ends too soon");
    }
  }
  text.resize(size);
  return text;
}

void DecompressCpu(KernelContext& context) {
  const std::string& format = context.attr("compression_type").as_string();
  if (format.empty()) return context.set_output(0, context.input(0));
  if (format == "ZSTD") Throw(Code::kUnimplemented, "ZSTD is not supported");
  RF_REQUIRE(format == "ZLIB" || format == "GZIP",
             "compression_type must be ZLIB, GZIP or empty, but is ", Quoted(format));
  const uint64_t limit = LimitFromEnvironment(kLimitVariable, 1 << 30);
  const auto* inputs = context.input(0).data<std::string>();
  auto* outputs = context.output().mutable_data<std::string>();
  ParallelFor(context.input(0).size(), 4, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) outputs[i] = Inflate(inputs[i], format == "GZIP", limit);
  });
}

RF_OP_FAMILY(CompressedStrings) {
  EachStringOp("DecodeCompressed(bytes: string; compression_type: string = '') -> output: string",
               DecompressCpu)
      .Traits(kMayBlock);
}

}  // namespace
}  // namespace rillflow
