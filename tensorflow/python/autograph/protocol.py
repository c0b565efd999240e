"""What generated code and the operators that it calls agree on."""

from __future__ import annotations

from typing import Any

# Every generated name starts with this.
PREFIX = "ag__"
# The free variable through which converted code reaches the operators.
RUNTIME = PREFIX + "runtime"
# The variable that holds the function's result once a `return` has run.
RESULT = PREFIX + "result"

# A statement's state is the places that it assigns. Each is a tuple (role, variable, *steps),
# where a step is (kind, key) and leads from an object to a part of it.
State = tuple[tuple[Any, ...], ...]

ATTRIBUTE = "attribute"
ITEM = "item"
ITEM_AT_VARIABLE = "item at variable"

# Roles say what must become of a place when the statement is staged.
LIVE = "live"  # It is read afterwards, so every path must give it a value.
UPDATED = "updated"  # The next iteration reads what the previous one assigned.
PARTIAL = "partial"  # It is read only after the paths that assign it.
CAPTURED = "captured"  # A closure may read it, so it is kept if it can be.
DEAD = "dead"  # Nothing reads what the statement assigns.
FLAG = "flag"  # It tells whether a `break`, `continue` or `return` has run.
ENTRIES = "entries"  # It is a list or dict, assigned at keys that are only known when running.
