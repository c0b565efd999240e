import difflib

from tensorflow.tools.api import listing


def test_the_public_api_is_the_checked_in_one():
    expected = listing.CHECKED_IN.read_text().splitlines()
    changes = difflib.unified_diff(expected, listing.public_api(), lineterm="", n=0)
    report = "\n".join(line for line in changes if line[1:].startswith("tf."))
    assert not report, f"If these changes are meant, run `{listing.UPDATE}`:\n{report}"


def test_a_line_shows_names_order_kinds_and_defaults():
    def function(x: int, /, axis=0, *rest, name=None, **options): ...

    class Hidden:
        def inherited(self, a): ...

    class Base(Hidden):
        def __init__(self, size=1): ...
        def _private(self): ...

    class Derived(Base):
        limit = 3

        @classmethod
        def make(cls, b): ...

    names = {"tf.f": function, "tf.a.B": Base, "tf.B": Base, "tf.D": Derived, "tf.other": dict}
    assert listing.describe(names) == [
        "tf.f(x, /, axis=..., *rest, name=..., **options)",
        "tf.a.B = tf.B",
        "tf.B: class",
        "tf.B.__init__(self, size=...)",
        "tf.B.inherited(self, a)",
        "tf.D: class < tf.B",
        "tf.D.limit",
        "tf.D.make(cls, b)",
        "tf.other",
    ]
