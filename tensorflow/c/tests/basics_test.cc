#include <cerrno>

#include "tensorflow/c/env.h"
#include "tensorflow/c/tests/builder.h"

namespace c_testing {
namespace {

void Count(void*, size_t, void* calls) { ++*static_cast<int*>(calls); }

std::string_view View(const TF_TString& text) {
  return {TF_StringGetDataPointer(&text), TF_StringGetSize(&text)};
}

TEST(Status, HoldsACodeAMessageAndPayloads) {
  const Owned<TF_Status, TF_DeleteStatus> status = TF_NewStatus();
  EXPECT_STREQ(TF_Message(status), "");
  TF_SetStatus(status, TF_CANCELLED, "stop");
  TF_SetPayload(status, "key", "old");
  TF_SetPayload(status, "key", "new");
  std::string seen;
  TF_ForEachPayload(
      status,
      [](auto key, auto value, void* to) {
        *static_cast<std::string*>(to) += key + std::string(value);
      },
      &seen);
  EXPECT_EQ(seen, "keynew");
  EXPECT_STREQ(TF_Message(status), "stop");
  TF_SetStatusFromIOError(Fails(TF_NOT_FOUND, "path; No such file"), ENOENT, "path");
  EXPECT_STREQ(TF_Version(), "2.22.0");
}

TEST(Tensor, FreesTheCallersMemoryOnce) {
  alignas(64) float data[7] = {1, 2, 3, 4, 5, 6, 7};
  const int64_t dims[] = {2, 3}, negative[] = {-1};
  int calls = 0;
  Tensor shared = TF_NewTensor(TF_FLOAT, dims, 2, data, 24, Count, &calls);
  EXPECT_EQ(TF_TensorData(shared), data);
  EXPECT_FALSE(TF_TensorMaybeMove(shared));
  EXPECT_EQ(calls, 0);
  shared.reset();
  const Tensor copied = TF_NewTensor(TF_FLOAT, dims, 2, data + 1, 24, Count, &calls);
  EXPECT_EQ(Elements(copied), (Numbers{2, 3, 4, 5, 6, 7}));
  EXPECT_TRUE(TF_TensorIsAligned(copied) && TF_TensorMaybeMove(copied));
  EXPECT_FALSE(TF_NewTensor(TF_FLOAT, dims, 2, data, 23, Count, &calls));
  EXPECT_FALSE(TF_NewTensor(TF_FLOAT, negative, 1, data, 24, Count, &calls));
  EXPECT_EQ(calls, 4);
  EXPECT_FALSE(TF_AllocateTensor(TF_FLOAT, dims, 2, SIZE_MAX));
}

TEST(Tensor, IsBitcastAndParsed) {
  const Tensor one = Floats({1}, {1}), to = Floats({}, {0});
  const int64_t four = 4;
  TF_TensorBitcastFrom(one, TF_UINT8, to, &four, 1, Ok());
  EXPECT_EQ(Elements<uint8_t>(to), (std::vector<uint8_t>{0, 0, 0x80, 0x3f}));
  TF_TensorBitcastFrom(one, TF_INT16, to, &four, 1, Fails(TF_INVALID_ARGUMENT));
  TF_TensorFromProto(Buffer(TF_NewBufferFromString("\x08\x03\x3a\x01\x07", 5)), to, Ok());
  EXPECT_EQ(Elements<int32_t>(to), std::vector{7});
  TF_TensorFromProto(Buffer(TF_NewBufferFromString("\xff", 1)), to, Fails(TF_INVALID_ARGUMENT));
  EXPECT_EQ(TF_DataTypeSize(TF_COMPLEX128), 16);
  EXPECT_EQ(TF_DataTypeSize(TF_STRING), 0);
}

TEST(String, HasTensorFlowsLayout) {
  static_assert(sizeof(TF_TString) == 24);
  const std::string large(30, 'x');
  TF_TString text, other;
  TF_StringInit(&text);
  TF_StringInit(&other);
  TF_StringCopy(&text, "abc", 3);
  EXPECT_EQ(std::string(reinterpret_cast<char*>(&text)), "\14abc");
  TF_TString_AppendN(&text, large.data(), 30);
  EXPECT_EQ(text.u.large.size, 33 * 4 + 1);
  TF_TString_Move(&other, &text);
  EXPECT_EQ(View(other), "abc" + large);
  EXPECT_EQ(View(text), "");
  TF_TString_Resize(&other, 2, '-');
  TF_TString_Resize(&other, 4, '-');
  EXPECT_EQ(View(other), "ab--");
  TF_StringAssignView(&text, large.data(), 30);
  TF_TString_Assign(&other, &text);
  EXPECT_EQ(other.u.view.ptr, large.data());
  *TF_TString_GetMutableDataPointer(&other) = 'y';
  EXPECT_EQ(View(other), "y" + large.substr(1));
  EXPECT_EQ(TF_StringGetType(&text), TF_TSTR_VIEW);
  TF_StringDealloc(&other);
}

TEST(Environment, HasFilesAndThreads) {
  TF_CreateDir("ram://env", Ok());
  TF_CreateDir("ram://env", Fails(TF_ALREADY_EXISTS));
  auto write = [](void*) {
    TF_WritableFileHandle* file;
    TF_NewWritableFile("ram://env/file", &file, Ok());
    TF_AppendWritableFile(file, "bytes", 5, Ok());
    TF_SyncWritableFile(file, Ok());
    TF_CloseWritableFile(file, Ok());
  };
  TF_JoinThread(TF_StartThread(nullptr, "a name too long for Linux", write, nullptr));
  TF_FileStatistics statistics;
  TF_FileStat("ram://env/file", &statistics, Ok());
  EXPECT_EQ(statistics.length, 5);
  TF_StringStream* children = TF_GetChildren("ram://env", Ok());
  const char* name;
  ASSERT_TRUE(TF_StringStreamNext(children, &name));
  EXPECT_STREQ(name, "file");
  EXPECT_FALSE(TF_StringStreamNext(children, &name));
  TF_StringStreamDone(children);
  TF_DeleteDir("ram://env", Fails(TF_FAILED_PRECONDITION));
  int64_t files, directories;
  TF_DeleteRecursively("ram://env", &files, &directories, Ok());
  TF_DeleteRecursively("ram://env", &files, &directories, Fails(TF_NOT_FOUND));
  EXPECT_EQ(directories, 1);
}

}  // namespace
}  // namespace c_testing
