import inspect
import pickle

import pytest

from tensorflow.python.framework import dispatch
from tensorflow.python.framework.composite_tensor import CompositeTensor


class Boxed(CompositeTensor):
    pass


def describe(x, y=2, *, z=3):
    """Says what it got."""
    return "plain", y, z


def test_handlers_get_the_calls_that_pass_their_kind():
    earlier, signature = describe, inspect.signature(describe)

    def handler(x, y=2, *, z=3):
        return NotImplemented if y is None else "boxed"

    dispatch.register(describe, Boxed, handler)
    assert earlier(1) == ("plain", 2, 3)
    assert [earlier(Boxed()), earlier([1, Boxed()]), earlier(1, z=Boxed())] == ["boxed"] * 3
    assert earlier(Boxed(), None) == ("plain", None, 3)
    assert dispatch.plain(describe)(Boxed()) == ("plain", 2, 3)
    assert (inspect.signature(describe), describe.__doc__) == (signature, "Says what it got.")
    dispatch.unregister(describe, handler)
    assert earlier(Boxed()) == ("plain", 2, 3)


def test_public_functions_with_handlers_can_be_pickled():
    for api in dispatch.unary_elementwise_apis() + dispatch.binary_elementwise_apis():
        dispatch.plain(api)
        assert pickle.loads(pickle.dumps(api)) is api


def test_other_callables_are_refused():
    with pytest.raises(ValueError, match="does not support dispatch"):
        dispatch.register(len, Boxed, len)
