import pathlib

import pytest

import tensorflow as tf


def test_conversions():
    assert tf.compat.as_bytes("é") == tf.compat.as_bytes(bytearray(b"\xc3\xa9")) == b"\xc3\xa9"
    assert tf.compat.as_text(b"\xe9", "latin-1") == tf.compat.as_str("é") == "é"
    assert (tf.compat.as_str_any(b"a"), tf.compat.as_str_any(1)) == ("a", "1")
    assert (tf.compat.path_to_str(pathlib.Path("a/b")), tf.compat.path_to_str(1)) == ("a/b", 1)


def test_bad_arguments():
    with pytest.raises(TypeError, match="binary or unicode"):
        tf.compat.as_bytes(1)
    with pytest.raises(LookupError):
        tf.compat.as_bytes(b"a", "no such encoding")
