import tensorflow as tf
from tensorflow.python.testing.recorded import recorded_test

test_strings = recorded_test(__file__, "strings")
test_unicode = recorded_test(__file__, "unicode")


def test_each_string_has_its_own_byte_order():
    texts = [b"\xff\xfea\0", b"\0b", b"\xfe\xff\0c"]
    assert tf.strings.unicode_decode(texts, "UTF-16").to_list() == [[97], [98], [99]]


def test_full_case_mappings_agree_with_python():
    letters = [
        chr(code) for code in [*range(0x590), *range(0x1E00, 0x2000), *range(0xFB00, 0xFB18)]
    ]
    # The two letters whose capitals are newer than Python's tables.
    letters = [letter for letter in letters if letter not in "\u019b\u0264"]
    for change, expected in ((tf.strings.upper, str.upper), (tf.strings.lower, str.lower)):
        changed = [text.decode() for text in change(letters, "utf-8").numpy()]
        assert changed == [expected(letter) for letter in letters]
