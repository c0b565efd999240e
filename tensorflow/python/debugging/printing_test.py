import collections
import logging
import sys
import time

import numpy as np
import pytest

import tensorflow as tf


# The expected texts were recorded from TensorFlow 2.22, but for the complex one.
@pytest.mark.parametrize(
    ("value", "summarize", "expected"),
    [
        (np.arange(8), 3, "[0 1 2 ... 5 6 7]"),
        (np.arange(8), 4, "[0 1 2 3 4 5 6 7]"),
        (np.arange(28).reshape(7, 2, 2), 1, "[[[0 1]\n  [2 3]]\n\n ...\n\n [[24 25]\n  [26 27]]]"),
        (np.zeros((0, 2)), 3, "[]"),
        (
            np.float32([1, 1 / 3, 1e-7, 1e10, 123456789, np.nan, np.inf, 1e5, 1e6]),
            -1,
            "[1 0.333333343 1e-07 1e+10 123456792 nan inf 100000 1e+06]",
        ),
        (np.array([1 / 3, 0.1, 1e15]), 3, "[0.33333333333333331 0.1 1e+15]"),
        (np.float16([1 / 3, 0.1]), 3, "[0.333251953 0.0999755859]"),
        (np.int8([65, -3]), 3, "[65 -3]"),
        ([True, False], 3, "[1 0]"),
        (['a"b\n\x01', "é"], 3, '["a\\"b\\n\\001" "é"]'),
        ([1 - 2j], 3, "[1-2j]"),
    ],
)
def test_format(value, summarize, expected):
    text = tf.strings.format("<{}>", tf.constant(value), summarize=summarize)
    assert text.numpy().decode() == f"<{expected}>"


def test_format_counts_placeholders():
    with pytest.raises(ValueError, match="expects 2"):
        tf.strings.format("{} {}", tf.constant(1))
    with pytest.raises(tf.errors.InvalidArgumentError, match="placeholder"):
        tf.raw_ops.StringFormat(inputs=[1], template="a", placeholder="")


def test_structures_and_users_text(capsys):
    pair = collections.namedtuple("Pair", "a b")
    one = tf.constant(1)
    tf.print("{} <0~>", [one, "x", None], {"b": tf.range(2), "a": pair(1, one)}, tf.Variable(2.0))
    assert capsys.readouterr().err == "{} <0~> [1, 'x', None] {'a': Pair(a=1, b=1), 'b': [0 1]} 2\n"
    tf.print(tf.constant("bare"), end="!")
    tf.print()
    assert capsys.readouterr().err == "bare!\n"


def test_prints_on_each_call_in_order(capsys):
    @tf.function
    def f(x):
        tf.print("x", x, sep="=", output_stream=sys.stdout)
        tf.cond(x > 1, lambda: tf.print("big", output_stream=sys.stdout), tf.no_op)

    f(tf.constant(1))
    print("between")
    f(tf.constant(2))
    assert capsys.readouterr().out == "x=1\nbetween\nx=2\nbig\n"


def test_streams(tmp_path, capsys):
    for number in (1, 2):
        tf.print(number, output_stream=f"file://{tmp_path}/log")
    assert (tmp_path / "log").read_text() == "1\n2\n"
    tf.print("careful", output_stream=logging.warning)
    assert capsys.readouterr().err == "warning: careful\n"
    with pytest.raises(tf.errors.NotFoundError):
        tf.print(1, output_stream=f"file://{tmp_path}/missing/log")
    with pytest.raises(ValueError, match="output stream"):
        tf.print(1, output_stream="nowhere")
    with pytest.raises(ValueError, match="keyword"):
        tf.print(1, colour="red")


def test_old_print_stops_after_first_n(capsys):
    f = tf.function(lambda x: tf.compat.v1.Print(x, [x], "x: ", first_n=1, summarize=2))
    for _ in range(2):
        assert f(tf.range(3)).numpy().tolist() == [0, 1, 2]
    assert capsys.readouterr().err == "x: [0 1...]\n"


def test_timestamp_is_taken_when_the_graph_runs():
    now = tf.function(tf.timestamp)
    now()
    before = time.time()
    assert before - 1e-6 <= now().numpy() <= time.time() + 1e-6


def test_logger():
    assert tf.get_logger() is logging.getLogger("tensorflow")


def test_printing_to_a_file_of_another_scheme():
    for word in ("one", "two"):
        tf.print(word, output_stream="file://ram://printed")
    assert tf.io.read_file("ram://printed").numpy() == b"one\ntwo\n"
