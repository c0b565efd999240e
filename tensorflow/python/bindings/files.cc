// Files, streams and records for Python, and the file system that Python provides in turn.
#include <pybind11/stl.h>

#include <mutex>

#include "tensorflow/core/formats/records/records.h"
#include "tensorflow/core/platform/staged_files.h"
#include "tensorflow/core/runtime/host_language.h"
#include "tensorflow/core/runtime/turn_lock.h"
#include "tensorflow/python/bindings/boundary.h"
#include "tensorflow/python/bindings/interpreter_lock.h"

namespace rillflow::python {
namespace {

PythonName perform_file_operation("files.other_schemes", "perform");

// Calls perform(operation, path, ...) from any thread. Python's errors become the core's.
template <typename Result = void, typename Make>
Result PerformInPython(const char* operation, const std::string& path, const Make& arguments) {
  if (!Py_IsInitialized()) Throw(Code::kUnavailable, path, " is out of reach: Python has ended");
  const InterpreterLock gil;
  const py::tuple outcome = (*perform_file_operation)(operation, py::bytes(path), arguments());
  if (const int code = outcome[0].cast<int>()) {
    Throw(static_cast<Code>(code), outcome[1].cast<std::string>());
  }
  if constexpr (std::is_same_v<Result, std::shared_ptr<SharedObject>>) {
    return std::make_shared<SharedObject>(outcome[1]);
  } else if constexpr (!std::is_void_v<Result>) {
    return outcome[1].cast<Result>();
  }
}

template <typename Result = void>
Result PerformInPython(const char* operation, const std::string& path) {
  return PerformInPython<Result>(operation, path, [] { return py::tuple(); });
}

class PythonFile : public files::ReadableFile, public files::WritableFile {
 public:
  PythonFile(const std::string& path, const char* mode)
      : path_(path), file_(PerformInPython<std::shared_ptr<SharedObject>>("open", path, [&] {
          return py::make_tuple(mode);
        })) {}

  size_t Read(int64_t offset, size_t count, char* to) override {
    const auto arguments = [&] { return py::make_tuple(**file_, offset, count); };
    return PerformInPython<std::string>("read", path_, arguments).copy(to, count);
  }
  int64_t Size() override { return Call<int64_t>("size"); }
  void Append(std::string_view bytes) override {
    constexpr size_t kPiece = 8 << 20;  // Each piece is copied.
    for (size_t at = 0; at < bytes.size(); at += kPiece) {
      PerformInPython("write", path_,
                      [&] { return py::make_tuple(**file_, py::bytes(bytes.substr(at, kPiece))); });
    }
  }
  void Flush() override { Call<void>("flush"); }
  void Close() override { Call<void>("close"); }

 private:
  template <typename Result>
  Result Call(const char* operation) {
    return PerformInPython<Result>(operation, path_, [&] { return py::make_tuple(**file_); });
  }

  std::string path_;
  std::shared_ptr<SharedObject> file_;
};

class PythonFileSystem : public files::FileSystem {
 public:
  std::unique_ptr<files::ReadableFile> OpenForReading(const std::string& path) override {
    return std::make_unique<PythonFile>(path, "rb");
  }
  std::unique_ptr<files::WritableFile> OpenForWriting(const std::string& path,
                                                      bool append) override {
    return std::make_unique<PythonFile>(path, append ? "ab" : "wb");
  }
  std::optional<files::FileStatus> Stat(const std::string& path) override {
    const auto fields = PerformInPython<std::vector<int64_t>>("stat", path);
    if (fields.empty()) return std::nullopt;
    return files::FileStatus{fields.at(0), fields.at(1), fields.at(2) != 0};
  }
  std::vector<std::string> List(const std::string& path) override {
    return PerformInPython<std::vector<std::string>>("list", path);
  }
  void MakeDirectory(const std::string& path) override { PerformInPython("make_directory", path); }
  void RemoveFile(const std::string& path) override { PerformInPython("remove_file", path); }
  void RemoveTree(const std::string& path) override { PerformInPython("remove_tree", path); }
  void Rename(const std::string& from, const std::string& to) override {
    PerformInPython("rename", from, [&] { return py::make_tuple(py::bytes(to)); });
  }
};

// A stream that Python's threads take turns at, without the GIL.
template <typename Stream>
class SharedStream {
 public:
  template <typename... Args>
  explicit SharedStream(const Args&... arguments) {
    const BlockingRegion blocking;
    stream_.emplace(arguments...);
  }

  template <typename Body>
  auto With(const Body& body) {
    const BlockingRegion blocking;
    const std::lock_guard turn(turns_);
    return body(*stream_);
  }

 private:
  TurnLock turns_{"the file"};
  std::optional<Stream> stream_;
};

template <typename Stream>
py::class_<SharedStream<Stream>> BindWriter(py::module_& module, const char* name) {
  using Shared = SharedStream<Stream>;
  return py::class_<Shared>(module, name)
      .def("write", [](Shared& self,
                       std::string_view bytes) { self.With([&](Stream& s) { s.Write(bytes); }); })
      .def("flush", [](Shared& self) { self.With([](Stream& s) { s.Flush(); }); })
      .def("close", [](Shared& self) { self.With([](Stream& s) { s.Close(); }); });
}

template <typename Stream>
py::class_<SharedStream<Stream>> BindReader(py::module_& module, const char* name) {
  using Shared = SharedStream<Stream>;
  return py::class_<Shared>(module, name)
      .def(py::init([](const std::string& path, std::string_view compression) {
        return new Shared(path, files::CompressionFromName(compression));
      }))
      .def("tell", [](Shared& self) { return self.With([](Stream& s) { return s.offset(); }); })
      .def("seek", [](Shared& self, int64_t to) { self.With([&](Stream& s) { s.Seek(to); }); });
}

template <std::vector<std::string> (*function)(const std::string&)>
py::list ListOfPaths(const std::string& path) {
  std::vector<std::string> names;
  {
    const BlockingRegion blocking;
    names = function(path);
  }
  py::list list;
  for (const std::string& name : names) list.append(py::bytes(name));
  return list;
}

RF_BINDINGS(Files) {
  using namespace files;  // NOLINT(build/namespaces)
  SetFallbackFileSystem(std::make_unique<PythonFileSystem>());
  const py::call_guard<BlockingRegion> blocking;
  py::module_ scope = module.def_submodule("files");
  scope.def("schemes", RegisteredSchemes)
      .def("list", ListOfPaths<List>)
      .def("match", ListOfPaths<Match>)
      .def("exists", Exists, blocking)
      .def("is_directory", IsDirectory, blocking)
      .def("is_inside", IsInside, blocking)
      .def("make_directory", MakeDirectory, blocking)
      .def("make_directories", MakeDirectories, blocking)
      .def("remove_file", RemoveFile, blocking)
      .def("remove_tree", RemoveTree, blocking)
      .def("rename", Rename, blocking)
      .def("copy", Copy, blocking)
      .def("write_atomically", WriteFileAtomically, blocking)
      .def("recover", RecoverStagedFiles, blocking)
      .def(
          "stat",
          [](const std::string& path) {
            const FileStatus status = Stat(path);
            return std::vector<int64_t>{status.length, status.modified_nanoseconds,
                                        status.is_directory};
          },
          blocking);

  using Input = SharedStream<InputStream>;
  BindReader<InputStream>(scope, "InputStream")
      .def("read",
           [](Input& self, size_t count) {
             std::string bytes;
             self.With([&](InputStream& s) { s.Read(bytes, count); });
             return py::bytes(bytes);
           })
      .def("read_line", [](Input& self) {
        std::string line;
        self.With([&](InputStream& s) { s.ReadLine(line); });
        return py::bytes(line);
      });
  BindReader<RecordReader>(scope, "RecordReader").def("read", [](SharedStream<RecordReader>& self) {
    std::string record;
    const bool is_found = self.With([&](RecordReader& reader) { return reader.Read(record); });
    return is_found ? py::object(py::bytes(record)) : py::none();
  });
  BindWriter<OutputStream>(scope, "OutputStream").def(py::init<std::string, bool>());
  BindWriter<RecordWriter>(scope, "RecordWriter")
      .def(py::init([](const std::string& path, std::string_view compression,
                       const std::vector<int64_t>& numbers) {
        const auto at = [&](int i) -> int { return std::clamp<int64_t>(numbers.at(i), -99, 99); };
        return new SharedStream<RecordWriter>(
            path, CompressionFromName(compression),
            CompressionOptions{at(0), at(1), at(2), at(3), at(4), at(5)});
      }));

  // Null once it is discarded.
  using Staged = SharedStream<std::shared_ptr<StagedFiles>>;
  py::class_<Staged>(scope, "StagedFiles")
      .def(py::init([](const std::string& directory, const std::string& name) {
        auto self = std::make_unique<Staged>();
        self->With([&](auto& staged) { staged = std::make_shared<StagedFiles>(directory, name); });
        return self;
      }))
      .def("path",
           [](Staged& self) {
             return py::bytes(self.With([](auto& s) { return s ? s->path() : ""; }));
           })
      .def("commit",
           [](Staged& self, const std::vector<std::string>& obsolete) {
             self.With([&](auto& staged) {
               if (!staged) Throw(Code::kFailedPrecondition, "the staged files were discarded");
               staged->Commit(obsolete);
             });
           })
      .def("discard", [](Staged& self) { self.With([](auto& staged) { staged.reset(); }); });
}

}  // namespace
}  // namespace rillflow::python
