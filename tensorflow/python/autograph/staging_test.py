"""On tensors, a traced function gives what the same code gives eagerly."""

import random
import types

import numpy as np
import pytest

import tensorflow as tf

PROGRAMS = []
INTEGER = tf.TensorSpec([], tf.int32)


def program(function):
    PROGRAMS.append(function)
    return function


@program
def early_returns(n):
    if n < 2:
        if n == 0:
            return -1, n
        n += 10
    elif n == 3:
        return 7, 7
    else:
        n *= 2
    return n, n + 1


@program
def collatz(n):
    steps, n = 0, n + 1
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return steps


@program
def nested_jumps(n):
    total = 0
    for i in range(n):
        if i == 1:
            continue
        for j in tf.range(i, 0, -1):
            if j == 2 and i > 3:
                break
            if total > 20:
                return -total
            total += j
        else:
            total += 1
    return total


@program
def search_with_else(n):
    for value in tf.constant([4, 2, 5]):
        if value == n:
            found = value * 10
            break
    else:
        found = -1
    return found


@program
def last_value_survives_a_break(n):
    for i in tf.range(9):
        if i > n:
            break
        square = (i + 1) * (i + 1)
    return square


@program
def endless_loop(n):
    while True:
        n += 3
        if n % 4 == 0:
            return n


@program
def python_loop_with_tensor_break(n):
    total = 0
    for weight in [1, 10, 100]:
        total += weight
        if total > n * 3:
            break
    return total


@program
def lazy_operators(n):
    values = tf.constant([3, 0, 5])
    return n < 3 and values[n] > 0, n >= 3 or not values[n], 1 < n <= 4 != n, n or 9


@program
def walruses(n):
    total = 0
    while (n := n - 1) > 0 and (square := n * n) != 4:
        total += square
    return total, n


@program
def matches(n):
    match n:
        case 0 | 1:
            return 10
        case other if other % 2 == 0:
            return other
    match ("scale", n):
        case ("scale", value) if value > 3:
            n = value * 100
    return n


@program
def composite_state(n):
    box = types.SimpleNamespace(total=0, history=[0, 0], table={"a": 0, "b": 1, "name": "kept"})
    key = "b"
    for i in tf.range(n):
        if i % 2 == 0:
            box.total += i
            box.history[1] = i
        for name in ("a", key):
            box.table[name] += box.total
    assert box.table.pop("name") == "kept"
    return box.total, box.history, box.table


@program
def temporaries_may_disagree(n):
    scratch = "text"
    for i in tf.range(n):
        if i > 1:
            scratch = tf.zeros([2])
            n += tf.size(scratch)
    return n


@program
def closures_see_branches(n):
    def read():
        return value

    value = 0
    if n > 2:
        value = n
    return read()


@program
def growing_shapes(n):
    values = tf.zeros([0], tf.int32)
    array = tf.TensorArray(tf.int32, 1, dynamic_size=True).write(0, 5)
    for i in tf.range(n):
        tf.autograph.experimental.set_loop_options(shape_invariants=[(values, [None])])
        values = tf.concat([values, [len(values)]], 0)
        if i % 2 == 0:
            array = array.write(array.size(), i)
    return values, array.stack()


@program
def builtins(n):
    ordered = tf.stack(sorted(tf.stack([3, n, 1]), reverse=True))
    total = 0
    for i in range(5, n, -2):
        total += i
    return min(n, 3), max(1, n, 2), abs(2 - n), int(float(n) * 1.5), ordered, total


@pytest.mark.parametrize("function", PROGRAMS, ids=lambda function: function.__name__)
def test_program(function):
    traced = tf.function(function).get_concrete_function(INTEGER)
    for n in range(8):
        expected, actual = (tf.nest.flatten(run(tf.constant(n))) for run in (function, traced))
        assert [np.asarray(x).tolist() for x in actual] == [
            np.asarray(x).tolist() for x in expected
        ]


def random_block(rng, depth, in_loop):
    lines = []
    for _ in range(rng.randint(1, 3)):
        x, y, z = rng.choices("abc", k=3)
        test = f"({x} + n) % {rng.randint(2, 4)}"
        compound = [
            [f"if {test}:"],
            [f"if {test} and {y} > 2:", "else:"],
            [f"for {z} in range({test}):"],
            [f"for {z} in range({test}):", "else:"],
            ["for _ in (0, 1):", "else:"],
            [f"while (fuel := fuel - 1) > 0 and {test}:"],
        ]
        simple = [f"{x} = ({y} * 3 + {z} + 1) % 11", f"t = {y} + 1; {x} = t"] * 2
        if depth and rng.random() < 0.6:
            for head in rng.choice(compound):
                loops = in_loop or head.startswith(("for", "while"))
                lines += [head, *(" " + line for line in random_block(rng, depth - 1, loops))]
        else:
            lines.append(rng.choice([*simple, f"return -{x}", *["break", "continue"] * in_loop]))
    return lines


@pytest.mark.parametrize("seed", range(30))
def test_random_program(seed, tmp_path):
    body = random_block(random.Random(seed), 3, False)
    lines = ["a, b, c, fuel = n, 2, 5, 9", *body, "return a * 16 + b"]
    text = "def f(n):\n" + "".join(f" {line}\n" for line in lines)
    path = tmp_path / "program.py"
    path.write_text(text)
    scope = {}
    exec(compile(text, str(path), "exec"), scope)
    traced = tf.function(scope["f"]).get_concrete_function(INTEGER)
    assert [int(traced(tf.constant(n))) for n in range(6)] == list(map(scope["f"], range(6))), text


def test_gradients_through_branches_and_loops():
    weight = tf.Variable(0.5, dtype=tf.float64)

    def energy(series):
        level = tf.constant(0.0, tf.float64)
        for value in series:
            level = weight * level + (value * value if value > 0 else tf.sin(value))
            if level > 5:
                return level * level
        return level**3

    for values in ([1.0, -2.0, 0.5], [1.0, 3.0, 0.5]):
        series = tf.constant(values, tf.float64)
        results = []
        for run in (energy, tf.function(energy)):
            with tf.GradientTape() as outer:
                with tf.GradientTape() as inner:
                    inner.watch(series)
                    result = run(series)
                first = inner.gradient(result, [weight, series])
            results.append([result, *first, outer.gradient(first[0], weight)])
        for expected, actual in zip(*results):
            np.testing.assert_allclose(tf.convert_to_tensor(actual), tf.convert_to_tensor(expected))


def test_side_effects_run_only_when_reached():
    count = tf.Variable(0)

    @tf.function
    def run(n):
        while count.assign_add(1) < n:
            if count == 2:
                count.assign_add(10)

    run(tf.constant(5))
    assert count.numpy() == 13


@pytest.mark.parametrize("start", [True, tf.constant(True)])
def test_maximum_iterations(start):
    @tf.function
    def run(n):
        while start:
            tf.autograph.experimental.set_loop_options(maximum_iterations=4)
            n += 1
            if n > 100:
                break
        return n

    assert run(tf.constant(0)).numpy() == 4


def test_huge_range_is_not_made():
    @tf.function
    def run(n):
        for i in tf.range(n):
            if i == 3:
                break
        return i

    assert run(tf.constant(2**40, tf.int64)).numpy() == 3


def test_iterable_extension():
    class Countdown:
        def _autograph_iterator(self):
            return self

        def get_next_as_optional(self):
            value = remaining.assign_sub(1) + 1
            return types.SimpleNamespace(has_value=lambda: value > 0, get_value=lambda: value)

    @tf.function
    def run():
        total = 0
        for value in Countdown():
            total, last = total + value, value
        return total, last

    remaining = tf.Variable(4)
    assert [each.numpy() for each in run()] == [10, 1]


def test_module_method_under_name_scope():
    class Clip(tf.Module):
        @tf.Module.with_name_scope
        def __call__(self, x):
            return x if x > 0 else 0

    clip = Clip()
    assert tf.function(lambda x: clip(x))(tf.constant(-3)).numpy() == 0


def one_branch_only(n):
    if n > 0:
        value = 1
    return value


def missing_return(n):
    if n > 0:
        return n


def dtypes_disagree(n):
    value = n
    if n > 0:
        value = 1.0
    return value


def structures_disagree(n):
    value = n
    if n > 0:
        value = n, n
    return value


def dtype_changes(n):
    total = 0
    for _ in tf.range(n):
        total = 0.5
    return total


def shape_changes(n):
    values = tf.ones([1])
    for _ in tf.range(n):
        values = tf.concat([values, values], 0)
    return values


def undefined_before_loop(n):
    for i in tf.range(n):
        total += i  # noqa: F821, F841


def none_before_loop(n):
    previous = None
    for i in tf.range(n):
        previous = i if previous is None else previous + i


def vector_condition(n):
    if tf.stack([n, n]) > 0:
        pass


def never_iterates(n):
    for i in tf.range(n):
        last = i
    return last


def failed_assertion(n):
    assert n > 0, "must be positive"


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (one_branch_only, ValueError, "`value` must also be initialized in the else branch"),
        (missing_return, ValueError, "return value .* None in the else branch"),
        (dtypes_disagree, TypeError, "`value` .* float32 in the main .* int32 .*tf.cast"),
        (structures_disagree, TypeError, r"`value` is nested as \(_, _\)"),
        (dtype_changes, TypeError, "`total` .* int32 before the loop.* float32"),
        (shape_changes, ValueError, r"`values` has shape \(1,\) .* \(2,\) .*shape_invariants"),
        (undefined_before_loop, ValueError, "'total' must be defined before the loop"),
        (none_before_loop, ValueError, "`previous` is None before the loop"),
        (vector_condition, ValueError, "must be a scalar"),
        (never_iterates, tf.errors.InvalidArgumentError, "at least once to initialize `last`"),
        (failed_assertion, tf.errors.InvalidArgumentError, "must be positive"),
    ],
)
def test_mistake(function, error, message):
    with pytest.raises(error, match=message):
        tf.function(function)(tf.constant(0))


def test_without_source_only_a_branch_on_a_tensor_fails():
    function = tf.function(eval("lambda x, flag: x + 1 if flag else x"))
    assert function(tf.constant(1), True).numpy() == 2
    with pytest.raises(TypeError, match=r"source code .* is not available"):
        function(tf.constant(1), tf.constant(True))
