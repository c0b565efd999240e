import pkgutil

import pytest

import tensorflow as tf
from tensorflow import _api


def test_every_subject_is_loaded_or_listed():
    subjects = {module.name for module in pkgutil.iter_modules(_api.__path__)}
    assert subjects == {*tf._SUBJECTS, "tensors", "types"}


def test_names_that_load_lazily_can_be_listed_and_imported():
    from tensorflow import matmul, nn

    assert (matmul, nn.relu) == (tf.linalg.matmul, tf.nn.relu)
    assert {"while_loop", "nn", "Tensor"} <= set(dir(tf)) & set(tf.__all__)
    assert tf.__version__ == "2.22.0"


def test_missing_names_say_so():
    with pytest.raises(AttributeError, match="tf.lite is not part of Rillflow"):
        tf.lite  # noqa: B018
    assert not hasattr(tf, "no_such_name")
