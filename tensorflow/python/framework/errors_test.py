import pickle

import pytest

import tensorflow as tf
from tensorflow.python.framework.errors import exception_for

# In the order of their status codes, from 1.
NAMES = """Cancelled Unknown InvalidArgument DeadlineExceeded NotFound AlreadyExists
PermissionDenied ResourceExhausted FailedPrecondition Aborted OutOfRange Unimplemented Internal
Unavailable DataLoss Unauthenticated"""


@pytest.mark.parametrize(("code", "name"), list(enumerate(NAMES.split(), 1)))
def test_each_code_has_a_class_that_pickles(code, name):
    error = pickle.loads(pickle.dumps(exception_for(code, "why")))
    assert type(error) is getattr(tf.errors, f"{name}Error")
    assert isinstance(error, tf.errors.OpError)
    assert (error.error_code, error.message, str(error), error.op) == (code, "why", "why", None)


def test_payloads_and_strange_codes():
    error = tf.errors.NotFoundError(None, None, "gone", {"key": "value"})
    assert error.experimental_payloads == {"key": "value"}
    assert error.error_code == tf.errors.NOT_FOUND
    assert type(exception_for(99, "")) is tf.errors.UnknownError
