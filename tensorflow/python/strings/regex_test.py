import re

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.op_table import Case, table_test

WORDS = np.array([[b"banana", b""], [b"a\0b", b"cab"]], object)


def each(function, dtype=object):
    return lambda texts: np.array([function(t) for t in texts.flat], dtype).reshape(texts.shape)


def replace_cases(texts, pattern, rewrite, everywhere=True):
    expected = each(lambda text: re.sub(pattern, rewrite, text, count=0 if everywhere else 1))
    return [
        Case(
            lambda x, wrap=wrap: tf.strings.regex_replace(x, wrap(pattern), rewrite, everywhere),
            expected,
            texts,
        )
        for wrap in (bytes, tf.constant)
    ]


def match_cases(texts, pattern):
    expected = each(lambda text: bool(re.fullmatch(pattern, text)), bool)
    return [
        Case(lambda x, wrap=wrap: tf.strings.regex_full_match(x, wrap(pattern)), expected, texts)
        for wrap in (bytes, tf.constant)
    ]


test_regex = table_test(
    [
        *replace_cases(WORDS, b"a", b"<>"),
        *replace_cases(WORDS, b"a", b"", everywhere=False),
        *replace_cases(WORDS, rb"(a)(\w)", rb"\2\1"),
        *replace_cases(WORDS[:0], b"a", b"b"),
        *replace_cases(np.tile(WORDS, 1000), b"[ab]+", b"x"),
        *match_cases(WORDS, b"b(an)+a|"),
        *match_cases(WORDS, b"a.b"),
    ]
)


def test_an_empty_match_steps_over_whole_characters():
    assert tf.strings.regex_replace("héb", "", "-").numpy().decode() == "-h-é-b-"


def test_more_patterns_than_the_cache_holds():
    for count in [*range(40), *range(40, 0, -1)]:
        matches = tf.strings.regex_full_match(["a" * count, "a" * (count + 1)], f"a{{{count}}}")
        assert matches.numpy().tolist() == [True, False]


@pytest.mark.parametrize(
    ("pattern", "rewrite", "message"),
    [
        ("(", "", r"Invalid pattern: \("),
        ("(a{1000}){1000}", "", "Invalid pattern"),
        (b"\xff", "", "Invalid pattern"),
        ("a", r"\1", "Invalid rewrite"),
        ("a", r"\q", "Invalid rewrite"),
        (["a"], "", "pattern"),
        ("a", [""], "rewrite"),
    ],
)
def test_bad_arguments_raise_and_print_nothing(pattern, rewrite, message, capfd):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        tf.strings.regex_replace("a", pattern, rewrite)
    assert capfd.readouterr() == ("", "")
