"""`tf.errors`: the exceptions of failed operations, and their status codes."""

from tensorflow.python.framework.errors import ABORTED as ABORTED
from tensorflow.python.framework.errors import ALREADY_EXISTS as ALREADY_EXISTS
from tensorflow.python.framework.errors import CANCELLED as CANCELLED
from tensorflow.python.framework.errors import DATA_LOSS as DATA_LOSS
from tensorflow.python.framework.errors import DEADLINE_EXCEEDED as DEADLINE_EXCEEDED
from tensorflow.python.framework.errors import FAILED_PRECONDITION as FAILED_PRECONDITION
from tensorflow.python.framework.errors import INTERNAL as INTERNAL
from tensorflow.python.framework.errors import INVALID_ARGUMENT as INVALID_ARGUMENT
from tensorflow.python.framework.errors import NOT_FOUND as NOT_FOUND
from tensorflow.python.framework.errors import OK as OK
from tensorflow.python.framework.errors import OUT_OF_RANGE as OUT_OF_RANGE
from tensorflow.python.framework.errors import PERMISSION_DENIED as PERMISSION_DENIED
from tensorflow.python.framework.errors import RESOURCE_EXHAUSTED as RESOURCE_EXHAUSTED
from tensorflow.python.framework.errors import UNAUTHENTICATED as UNAUTHENTICATED
from tensorflow.python.framework.errors import UNAVAILABLE as UNAVAILABLE
from tensorflow.python.framework.errors import UNIMPLEMENTED as UNIMPLEMENTED
from tensorflow.python.framework.errors import UNKNOWN as UNKNOWN
from tensorflow.python.framework.errors import AbortedError as AbortedError
from tensorflow.python.framework.errors import AlreadyExistsError as AlreadyExistsError
from tensorflow.python.framework.errors import CancelledError as CancelledError
from tensorflow.python.framework.errors import DataLossError as DataLossError
from tensorflow.python.framework.errors import DeadlineExceededError as DeadlineExceededError
from tensorflow.python.framework.errors import FailedPreconditionError as FailedPreconditionError
from tensorflow.python.framework.errors import InternalError as InternalError
from tensorflow.python.framework.errors import InvalidArgumentError as InvalidArgumentError
from tensorflow.python.framework.errors import NotFoundError as NotFoundError
from tensorflow.python.framework.errors import (
    OperatorNotAllowedInGraphError as OperatorNotAllowedInGraphError,
)
from tensorflow.python.framework.errors import OpError as OpError
from tensorflow.python.framework.errors import OutOfRangeError as OutOfRangeError
from tensorflow.python.framework.errors import PermissionDeniedError as PermissionDeniedError
from tensorflow.python.framework.errors import ResourceExhaustedError as ResourceExhaustedError
from tensorflow.python.framework.errors import UnauthenticatedError as UnauthenticatedError
from tensorflow.python.framework.errors import UnavailableError as UnavailableError
from tensorflow.python.framework.errors import UnimplementedError as UnimplementedError
from tensorflow.python.framework.errors import UnknownError as UnknownError
