"""On Python values, a converted function does exactly what the original does."""

import contextlib
import itertools
import random

import pytest

from tensorflow.python.autograph import api
from tensorflow.python.autograph.protocol import RUNTIME

PROGRAMS = []
counter = 0


def program(function):
    PROGRAMS.append(function)
    return function


def outcome(function, *args):
    try:
        return function(*args)
    except Exception as error:
        return type(error)


@program
def loops_with_else(n):
    log = []
    for i in range(n):
        j = 0
        while j < i:
            j += 1
            if j == 2:
                continue
            if i + j == 7:
                break
            log.append((i, j))
        else:
            if i == 2:
                continue
            log.append("exhausted")
        if i == 4:
            break
    else:
        return log, "complete"
    return log, i


@program
def break_leaves_the_iterator_alone(n):
    items = iter(range(9))
    for item in items:
        if item == n:
            break
    return list(items)


@program
def returns_through_cleanup(n):
    log = []
    for i in range(4):
        try:
            with contextlib.suppress(ZeroDivisionError):
                return log, 1 // (n - i) // (n % 2)
            if i == 2:
                raise KeyError(i)
        except KeyError as error:
            log.append(error.args)
            continue
        else:
            log.append("else")
        finally:
            log.append("finally")


@program
def exception_cancels_return(n):
    try:
        try:
            if n:
                return "early"
        finally:
            1 // (n - 1)
    except ZeroDivisionError:
        pass
    return "late"


@program
def reraises(n):
    try:
        return 1 // n
    except ZeroDivisionError:
        if n == 0:
            raise


@program
def short_circuits(n):
    log = []

    def note(value):
        log.append(value)
        return value

    results = [note(n) and note(n - 1) or note("x"), not note(n), note(1) < note(n) <= note(3) < 4]  # noqa: RUF021
    return results, note("a") if note(n % 2) else note("b"), log


@program
def walruses(n):
    found = []
    while (n := n - 1) > 0 and (square := n * n) != 9:
        found.append(square)
    doubled = n > -1 and [last := 2 * each for each in found]
    inner = (lambda: n and (k := n + 1) and k)()
    return found, doubled, inner, last if found else n


@program
def comprehensions(n):
    x = "outer"
    if n:
        table = {x: [y if y % 2 else -y for y in range(x) if y and x] for x in range(n)}
        return table, x, sum(x for x in table if not x % 2)
    return x


@program
def matches(n):
    match [0, (1, 2), {"k": 3, "z": 1}, "text", 4.5, [7, 8, 9], None][n]:
        case 0 | "text":
            result = "literal"
        case (a, b) if a > b:
            result = "descending"
        case [a, *rest]:
            if len(rest) > 1:
                return rest
            result = a
        case {"k": value, **others}:
            result = value, others
        case float(number):
            result = number
        case other:
            result = other
    return result


@program
def unbound_variables(n):
    if n > 1:
        value: int = n
    if n == 3:
        del value
    if n % 2:
        return value
    return value + 1


@program
def globals_and_nonlocals(n):
    global counter
    counter = total = 0

    def add(amount):
        nonlocal total
        if amount % 2:
            total += amount

    for i in range(n):
        counter += 1
        add(i)
    return counter, total


@program
def definitions_in_blocks(n):
    if n:
        import math as library

        class Local:
            size = n

            def doubled(self):
                return 2 * self.size if self.size > 2 else 0

        def generate(limit=n if n > 2 else 1):
            """Counts."""
            yield from range(limit)

        return library.sqrt(n), Local().doubled(), list(generate()), generate.__qualname__


@program
def introspects(n):
    first = 1
    if n:
        second = eval("first + n")
        return sorted(locals()), second
    return sorted(vars())


@program
def asserts(n):
    assert n != 2 and n != 3, f"{n} is refused"
    return n


@program
def recurses(n):
    return 1 if n < 2 else n * recurses(n - 1)


@program
def endless_loop(n):
    while True:
        n += 3
        if n % 4 == 0:
            return n


@pytest.mark.parametrize("function", PROGRAMS, ids=lambda function: function.__name__)
def test_program(function):
    converted = api.convert(function)
    assert RUNTIME in converted.__code__.co_freevars
    for n in range(7):
        assert outcome(converted, n) == outcome(function, n)


def random_block(rng, depth, in_loop, numbers):
    lines = []
    for _ in range(rng.randint(1, 3)):
        test = f"(n + len(log)) % {rng.randint(2, 4)}"
        compound = [
            [f"if {test}:"],
            [f"if {test}:", "else:"],
            [f"for _ in range({test}):"],
            [f"for _ in range({test}):", "else:"],
            [f"while log.append(0) or len(log) < 60 and {test}:", "else:"],
            ["try:", "except KeyError:", "else:"],
            ["with suppress(KeyError):"],
        ]
        simple = [f"log.append({next(numbers)})"] * 4 + [f"return {next(numbers)}", "{}[0]"]
        if depth and rng.random() < 0.6:
            for head in rng.choice(compound):
                loops = in_loop or head.startswith(("for", "while"))
                lines += [head, *(" " + x for x in random_block(rng, depth - 1, loops, numbers))]
        else:
            lines.append(rng.choice(simple + ["break", "continue"] * in_loop))
    return lines


def test_random_jumps(tmp_path):
    for seed in range(100):
        body = random_block(random.Random(seed), 3, False, itertools.count(1))
        text = "def f(n, log):\n" + "".join(f" {line}\n" for line in body)
        path = tmp_path / f"program_{seed}.py"
        path.write_text(text)
        scope = {"suppress": contextlib.suppress}
        exec(compile(text, str(path), "exec"), scope)
        converted = api.to_graph(scope["f"])
        for n in range(6):
            expected, actual = [], []
            assert outcome(converted, n, actual) == outcome(scope["f"], n, expected), text
            assert actual == expected, text
