"""The exceptions that running an operation can raise, one for each status code."""

from __future__ import annotations

from typing import Any, ClassVar

OK = 0
CANCELLED = 1
UNKNOWN = 2
INVALID_ARGUMENT = 3
DEADLINE_EXCEEDED = 4
NOT_FOUND = 5
ALREADY_EXISTS = 6
PERMISSION_DENIED = 7
RESOURCE_EXHAUSTED = 8
FAILED_PRECONDITION = 9
ABORTED = 10
OUT_OF_RANGE = 11
UNIMPLEMENTED = 12
INTERNAL = 13
UNAVAILABLE = 14
DATA_LOSS = 15
UNAUTHENTICATED = 16


class OperatorNotAllowedInGraphError(TypeError):
    """Python asked for the value of a symbolic tensor, as `if` and `for` do."""


class InaccessibleTensorError(ValueError):
    """A symbolic tensor was used outside the graph that it belongs to."""


class OpError(Exception):
    """The base class of the errors raised when an operation fails."""

    def __init__(self, node_def: Any, op: Any, message: str, error_code: int, *args: Any) -> None:
        super().__init__()
        self._node_def = node_def
        self._op = op
        self._message = message
        self._error_code = error_code
        self._experimental_payloads = args[0] if args else {}

    @property
    def message(self) -> str:
        """What went wrong."""
        return self._message

    @property
    def op(self) -> Any:
        """The `Operation` that failed, if it is known."""
        return self._op

    @property
    def node_def(self) -> Any:
        """The `NodeDef` of the operation that failed, if it is known."""
        return self._node_def

    @property
    def error_code(self) -> int:
        """The status code, such as `tf.errors.NOT_FOUND`."""
        return self._error_code

    @property
    def experimental_payloads(self) -> dict[Any, Any]:
        """Further details that were attached to the status."""
        return self._experimental_payloads

    def __str__(self) -> str:
        return str(self._message)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._message!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        # Subclasses differ in what their constructors take, so none is called.
        return Exception.__new__, (type(self),), vars(self)


class _CodedError(OpError):
    """An error whose class fixes its status code."""

    _code: ClassVar[int]

    def __init__(self, node_def: Any, op: Any, message: str, *args: Any) -> None:
        super().__init__(node_def, op, message, self._code, *args)


class CancelledError(_CodedError):
    """The operation was cancelled."""

    _code = CANCELLED


class UnknownError(_CodedError):
    """An error of no known kind."""

    _code = UNKNOWN


class InvalidArgumentError(_CodedError):
    """An operation received a value, shape or type that it cannot take."""

    _code = INVALID_ARGUMENT


class DeadlineExceededError(_CodedError):
    """Time ran out before the operation ended."""

    _code = DEADLINE_EXCEEDED


class NotFoundError(_CodedError):
    """A file, resource or kernel does not exist."""

    _code = NOT_FOUND


class AlreadyExistsError(_CodedError):
    """What was to be created is already there."""

    _code = ALREADY_EXISTS


class PermissionDeniedError(_CodedError):
    """The caller is not allowed to do this."""

    _code = PERMISSION_DENIED


class ResourceExhaustedError(_CodedError):
    """Memory, disk space or a quota ran out."""

    _code = RESOURCE_EXHAUSTED


class FailedPreconditionError(_CodedError):
    """The system is not in the state that the operation needs."""

    _code = FAILED_PRECONDITION


class AbortedError(_CodedError):
    """A concurrent action stopped the operation."""

    _code = ABORTED


class OutOfRangeError(_CodedError):
    """An operation went past the end of its input."""

    _code = OUT_OF_RANGE


class UnimplementedError(_CodedError):
    """The operation is valid, but not supported."""

    _code = UNIMPLEMENTED


class InternalError(_CodedError):
    """An invariant of the runtime was broken."""

    _code = INTERNAL


class UnavailableError(_CodedError):
    """A service cannot be reached at present."""

    _code = UNAVAILABLE


class DataLossError(_CodedError):
    """Data is truncated or corrupt."""

    _code = DATA_LOSS


class UnauthenticatedError(_CodedError):
    """The request lacks valid credentials."""

    _code = UNAUTHENTICATED


_CLASS_BY_CODE = {cls._code: cls for cls in _CodedError.__subclasses__()}


def exception_for(code: int, message: str) -> OpError:
    """Returns the exception that stands for a status code."""
    return _CLASS_BY_CODE.get(code, UnknownError)(None, None, message)
