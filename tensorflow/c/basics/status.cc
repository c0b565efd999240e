#include "tensorflow/c/basics/status.h"

#include <cerrno>
#include <cstring>
#include <stdexcept>

namespace rillflow::c {
namespace {

TF_Code CodeOfErrorNumber(int number) {
  static constexpr struct {
    TF_Code code;
    int numbers[12];
  } kGroups[] = {
      {TF_INVALID_ARGUMENT,
       {EINVAL, ENAMETOOLONG, E2BIG, EDOM, EFAULT, EILSEQ, ENOTSOCK, ENOTTY, ESPIPE}},
      {TF_DEADLINE_EXCEEDED, {ETIMEDOUT, ETIME}},
      {TF_NOT_FOUND, {ENOENT, ENODEV, ENXIO, ESRCH}},
      {TF_ALREADY_EXISTS, {EEXIST, EADDRNOTAVAIL, EALREADY}},
      {TF_PERMISSION_DENIED, {EPERM, EACCES, EROFS}},
      {TF_FAILED_PRECONDITION,
       {ENOTEMPTY, EISDIR, ENOTDIR, EADDRINUSE, EBADF, EBUSY, ECHILD, ENOTCONN, EPIPE, ETXTBSY}},
      {TF_RESOURCE_EXHAUSTED, {ENOSPC, EDQUOT, EMFILE, EMLINK, ENFILE, ENOBUFS, ENOMEM}},
      {TF_OUT_OF_RANGE, {EFBIG, EOVERFLOW, ERANGE}},
      {TF_UNIMPLEMENTED, {ENOSYS, ENOTSUP, EAFNOSUPPORT, EPROTONOSUPPORT, EXDEV}},
      {TF_UNAVAILABLE,
       {EAGAIN, ECONNREFUSED, ECONNABORTED, ECONNRESET, EINTR, EHOSTDOWN, EHOSTUNREACH, ENETDOWN,
        ENETRESET, ENETUNREACH, ENOLCK}},
      {TF_ABORTED, {EDEADLK, ESTALE}},
      {TF_CANCELLED, {ECANCELED}},
  };
  if (number == 0) return TF_OK;
  for (const auto& group : kGroups) {
    for (int member : group.numbers) {
      if (member == number) return group.code;
    }
  }
  return TF_UNKNOWN;
}

}  // namespace

void SetStatusFromException(TF_Status* status) noexcept {
  try {
    throw;
  } catch (const Error& error) {
    TF_SetStatus(status, static_cast<TF_Code>(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "out of memory");
  } catch (const std::length_error&) {
    TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "out of memory");
  } catch (const std::exception& error) {
    TF_SetStatus(status, TF_INTERNAL, error.what());
  } catch (...) {
    TF_SetStatus(status, TF_UNKNOWN, "a plugin threw an exception");
  }
}

}  // namespace rillflow::c

using namespace rillflow;
using namespace rillflow::c;

TF_Status* TF_NewStatus() { return new (std::nothrow) TF_Status; }

void TF_DeleteStatus(TF_Status* status) { delete status; }

TF_Code TF_GetCode(const TF_Status* status) { return status->code; }

const char* TF_Message(const TF_Status* status) { return status->message.c_str(); }

void TF_SetStatus(TF_Status* status, TF_Code code, const char* message) {
  if (!status) return;
  status->code = code;
  status->payloads.clear();
  Guard(nullptr, [&] { status->message = message && code != TF_OK ? message : ""; });
}

void TF_SetStatusFromIOError(TF_Status* status, int error_number, const char* context) {
  Guard(status, [&] {
    char text[128];
    const char* description = strerror_r(error_number, text, sizeof text);
    TF_SetStatus(status, CodeOfErrorNumber(error_number),
                 StrCat(context ? context : "", "; ", description).c_str());
  });
}

void TF_SetPayload(TF_Status* status, const char* key, const char* value) {
  if (status->ok() || !key || !value) return;
  Guard(nullptr, [&] {
    std::erase_if(status->payloads, [&](const auto& payload) { return payload.first == key; });
    status->payloads.emplace_back(key, value);
  });
}

void TF_ForEachPayload(const TF_Status* status, TF_PayloadVisitor visitor, void* capture) {
  for (const auto& [key, value] : status->payloads) visitor(key.c_str(), value.c_str(), capture);
}
