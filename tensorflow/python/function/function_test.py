import collections
import copy
import gc
import inspect
import logging
import math
import threading
import weakref

import numpy as np
import pytest

import tensorflow as tf


def traces(function):
    return function.experimental_get_tracing_count()


def test_it_traces_once_for_each_kind_of_arguments():
    function = tf.function(lambda x, scale=2: x * scale)
    calls = [
        (lambda: function(tf.constant([1.0])), [2], 1),
        (lambda: function(np.array([2.0], np.float32)), [4], 1),
        (lambda: function(scale=2, x=tf.constant([3.0])), [6], 1),
        (lambda: function(tf.constant([1.0]), 3), [3], 2),
        (lambda: function(tf.constant([1.0, 2.0])), [2, 4], 3),
        (lambda: function(tf.constant([1])), [2], 4),
    ]
    for call, result, count in calls:
        assert [call().numpy().tolist() for _ in range(2)] == [result] * 2
        assert traces(function) == count


def test_equal_python_values_of_different_types_are_different_arguments():
    fill = tf.function(lambda value: tf.fill([], value))
    for _ in range(2):
        assert [fill(v).dtype for v in (1, 1.0, True)] == [tf.int32, tf.float32, tf.bool]
        assert [np.signbit(fill(v)) for v in (0.0, -0.0)] == [False, True]
        assert np.isnan(fill(float("nan")))
    assert traces(fill) == 6


def test_repeated_calls_feed_each_tensor_to_its_own_input():
    function = tf.function(lambda a, b: a["x"] - 10 * a["y"] - 100 * b)
    one, two, three = map(tf.constant, (1, 2, 3))
    for _ in range(2):
        assert function(b=one, a={"y": one, "x": one}) == -109
        assert function(b=three, a={"y": two, "x": one}) == -319
        assert function({"x": three, "y": two}, one) == -117
    assert traces(function) == 1


def test_structures_pass_in_and_out():
    Pair = collections.namedtuple("Pair", "left right")
    function = tf.function(
        lambda pair, *rest, **named: {"sum": Pair(pair.left + rest[0], None), **named}
    )
    for _ in range(2):
        result = function(Pair(tf.constant(1), "text"), tf.constant(2), k=[1.5])
        assert result == {"sum": Pair(3, None), "k": [1.5]}
    slices = tf.function(lambda s: -s)(tf.IndexedSlices(tf.ones([1, 2]), tf.constant([3])))
    assert (slices.values.numpy().tolist(), slices.indices) == ([[-1, -1]], [3])
    with pytest.raises(TypeError, match="must return tensors"):
        tf.function(lambda: object())()
    with pytest.raises(ValueError, match="changed its argument `items`"):
        tf.function(lambda items: items.append(1))([])


def test_an_input_signature_converts_checks_and_prevents_retracing():
    function = tf.function(lambda x: tf.reduce_sum(x), [tf.TensorSpec([None])])
    for _ in range(2):
        assert [function(x) for x in ([1, 2], np.ones(3), tf.ones(4))] == [3, 3, 4]
    assert traces(function) == 1
    for bad in (tf.ones([1, 1]), tf.constant([1]), "text"):
        with pytest.raises(TypeError, match="`x` must fit"):
            function(bad)
    assert all(function(tf.ones(size)) == size for size in range(50))


def test_reduce_retracing_generalizes_shapes():
    function = tf.function(lambda x: x + 1, reduce_retracing=True)
    assert [len(function(tf.ones([size, 2]))) for size in range(1, 6)] == [1, 2, 3, 4, 5]
    assert traces(function) == 2
    assert function.get_concrete_function(tf.ones([9, 2])).output_shapes == [None, 2]


def test_the_retracing_warning_names_the_argument(caplog):
    function = tf.function(lambda x, step: x + step)
    with caplog.at_level(logging.WARNING, "tensorflow"):
        for step in range(8):
            function(tf.constant(1), step)
    (message,) = caplog.messages
    assert "`step` changed from Literal[3] to Literal[4]" in message
    assert "`x`" not in message


def test_concrete_functions():
    weight = tf.Variable(2.0)
    function = tf.function(lambda x, power: x**power * weight)
    concrete = function.get_concrete_function(tf.TensorSpec([None]), 2)
    for result in (
        concrete([3.0]),
        concrete(x=tf.constant([3.0]), power=2),
        function(tf.constant([3.0]), 2),
    ):
        assert result == [18]
    assert traces(function) == 1
    assert concrete.structured_input_signature == ((tf.TensorSpec([None], name="x"), 2), {})
    assert concrete.variables[0] is weight
    assert "x (POSITIONAL_OR_KEYWORD): TensorSpec(shape=(None,)" in str(concrete)
    with pytest.raises(TypeError, match="traced as 2"):
        concrete([3.0], 3)
    with pytest.raises(TypeError, match="missing the argument `x`"):
        concrete()
    nested = tf.function(lambda xs: xs[0] - xs[1]).get_concrete_function([tf.TensorSpec([])] * 2)
    assert nested(tf.constant(5.0), xs_1=tf.constant(1.0)) == 4


def test_stateful_ops_keep_program_order_and_run_though_unused():
    counter = tf.Variable(1.0)

    @tf.function
    def step(other):
        before = counter * 1
        other.assign(counter * 10)
        counter.assign_add(1.0)
        return before, counter

    second = tf.Variable(0.0)
    assert step(second) == (1, 2)
    assert step(second) == (2, 3)
    assert traces(step) == 1
    assert step(counter) == (3, 31)
    assert second == 20


class Counter(tf.Module):
    total = None

    @tf.function
    def __call__(self, x):
        if self.total is None:
            self.total = tf.Variable(x * 100 + tf.zeros_like(x))
        return self.total.assign_add(x)


def test_each_object_has_its_own_traces_and_first_call_variables():
    first, second = Counter(), Counter()
    assert [first(tf.constant(1)), first(tf.constant(2)), second(tf.constant(3))] == [101, 103, 303]
    assert Counter().__call__(tf.constant(1)) == 101
    assert copy.deepcopy(first)(tf.constant(1)) == 104
    assert list(inspect.signature(first.__call__).parameters) == ["x"]
    reference = weakref.ref(first)
    del first
    gc.collect()
    assert reference() is None


def test_variables_made_on_every_trace_are_refused():
    with pytest.raises(ValueError, match="singleton"):
        tf.function(lambda: tf.Variable(1.0) + 1)()
    with pytest.raises(ValueError, match="depends on `x:0`"):
        Counter().__call__.get_concrete_function(tf.TensorSpec([]))


def test_a_trace_for_an_object_dies_with_it():
    class Settings:
        def __init__(self, value):
            self.value = value

    function = tf.function(lambda settings: tf.constant(settings.value))
    for value in range(4):
        settings = Settings(value)
        assert [function(settings), function(settings)] == [value, value]
    del settings
    assert traces(function) == 4
    assert function.pretty_printed_concrete_signatures() == ""


def test_init_scope_and_running_eagerly():
    seen = []

    @tf.function
    def function():
        with tf.init_scope():
            seen.append((tf.executing_eagerly(), int(tf.constant(1) + 1)))
        seen.append(tf.inside_function())

    function()
    function()
    tf.config.run_functions_eagerly(True)
    try:
        function()
    finally:
        tf.config.run_functions_eagerly(False)
    assert seen == [(True, 2), True, (True, 2), False]


def test_errors_point_at_the_users_line():
    @tf.function(input_signature=[tf.TensorSpec([None]), tf.TensorSpec([None])])
    def add(x, y):
        return tf.tanh(x + y)

    line = add.python_function.__code__.co_firstlineno + 2
    with pytest.raises(tf.errors.InvalidArgumentError, match=rf'(?s)AddV2.*_test.py", line {line}'):
        add([1, 2], [1, 2, 3])
    with pytest.raises(ValueError, match="Incompatible shapes"):
        tf.function(lambda: tf.ones(2) + tf.ones(3))()
    assert add([0], [0]) == 0


def test_a_symbolic_tensor_that_escapes_says_what_to_do():
    leaked = []
    tf.function(lambda x: leaked.append(x + 1))(tf.constant(1))
    with pytest.raises(TypeError, match="out of scope.*Return it"):
        leaked[0] + 1
    with pytest.raises(ValueError, match="out of scope.*Return it"):
        tf.function(lambda: leaked[0] + 1)()


def test_several_threads_share_a_function():
    function = tf.function(lambda x: tf.reduce_sum(tf.square(x + 1) @ tf.ones([64, 64])))
    results = collections.defaultdict(set)

    def work(value):
        for turn in range(100):
            rows = 1 + turn % 3
            results[value].add(float(function(tf.fill([rows, 64], float(value)))) / rows)

    threads = [threading.Thread(target=work, args=[value]) for value in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {value: {4096 * (value + 1) ** 2} for value in range(4)}
    assert traces(function) == 3


def test_an_argument_whose_changes_cannot_be_seen_is_refused():
    with pytest.raises(TypeError, match="cannot take a set"):
        tf.function(lambda items: len(items))({1})
    with pytest.raises(TypeError, match="no spec for `y`"):
        tf.function(lambda x, y: x + y, [tf.TensorSpec([])])(1.0, 2.0)


def test_a_concrete_function_uses_defaults_and_checks_dtypes():
    specs = [tf.TensorSpec([])] * 2
    concrete = tf.function(lambda x, y=2.0: x * y, specs).get_concrete_function()
    assert [concrete(3.0), concrete(3.0, 4.0)] == [6, 12]
    with pytest.raises(tf.errors.InvalidArgumentError, match="`x` was traced as float32"):
        concrete(tf.constant(1), tf.constant(1.0))


def test_variables_that_are_only_passed_share_a_trace():
    increment = tf.function(lambda variable: variable.assign_add(1))
    assert [increment(tf.Variable(value)) for value in (1, 5, 9)] == [2, 6, 10]
    assert traces(increment) == 1
    assert tf.function(lambda variable: variable.name)(tf.Variable(1, name="step")) == b"step:0"


@pytest.mark.parametrize("wrap", [tf.function, lambda f: tf.function(tf.function(f))])
def test_a_variable_is_itself_however_it_reaches_the_function(wrap):
    a, b = tf.Variable(2.0), tf.Variable(5.0)

    def slope(loss, *variables):
        with tf.GradientTape() as tape:
            value = loss(*variables)
        return tape.gradient(value, variables[0]) + 0

    captured = wrap(lambda x: slope(lambda _: a * a * b, x))
    assert [captured(x) for x in (a, b, a, b)] == [20, 4, 20, 4]
    both = wrap(lambda x: slope(lambda x: x * a, x))
    assert [both(x) for x in (a, b, a, b)] == [4, 2, 4, 2]
    twice = wrap(lambda x, y: slope(tf.multiply, x, y))
    assert [twice(a, a), twice(b, b), twice(a, b)] == [4, 10, 5]
    quiet = wrap(lambda x: tf.function(lambda y: slope(lambda y: y * a, y))(x))
    assert [quiet(a), quiet(b)] == [4, 2]
    slots = {a.ref(): 10, b.ref(): 20}
    lookup = wrap(lambda x: slots[x.ref()])
    assert [lookup(x) for x in (a, b, a)] == [10, 20, 10]


def test_the_order_of_an_ordered_dict_selects_the_trace():
    first = tf.function(lambda items: next(iter(items.values())))
    a, b = tf.constant(1), tf.constant(2)
    assert first(collections.OrderedDict(a=a, b=b)) == 1
    assert first(collections.OrderedDict(b=b, a=a)) == 2


def test_a_method_keeps_its_documentation_and_attributes():
    class Layer:
        @tf.function
        def call(self):
            """Its own words."""

    layer = Layer()
    layer.call.tag = 3
    assert (layer.call.__doc__, layer.call.__module__) == ("Its own words.", __name__)
    assert layer.call.tag == 3
    assert not hasattr(Layer().call, "tag")


@pytest.mark.parametrize(
    ("use", "error", "advice"),
    [
        (lambda x: x.numpy(), AttributeError, "Return it from the function"),
        (lambda x: [1, 2][x], TypeError, "rather than a list"),
        (lambda x: math.sqrt(x), TypeError, "tf.math"),
        (lambda x: f"{x:.2f}", TypeError, "tf.print"),
        (lambda x: x in [1, 2], TypeError, "AutoGraph converted.*`in`"),
        (lambda x: [-row for row in x], TypeError, "AutoGraph converted.*tf.unstack"),
    ],
)
def test_asking_a_symbolic_tensor_for_its_value_says_what_to_do(use, error, advice):
    with pytest.raises(error, match=f"no value until the graph runs.*{advice}"):
        tf.function(use)(tf.constant(1))


def test_setting_the_seed_restarts_a_functions_random_numbers():
    tf.random.set_seed(1)
    function = tf.function(lambda: tf.random.uniform([2])[0])
    drawn = [function(), function()]
    tf.random.set_seed(1)
    np.testing.assert_allclose([*drawn, function()], [0.81269646, 0.8489425, 0.81269646], 1e-7)


def test_a_repeated_call_notices_that_two_variables_have_become_one():
    a, b, captured = tf.Variable(2.0), tf.Variable(5.0), tf.Variable(7.0)

    @tf.function
    def slope(first, second):
        with tf.GradientTape() as tape:
            product = first * second * captured
        return tape.gradient(product, first)

    for _ in range(2):
        assert [slope(a, b), slope(a, a), slope(captured, b)] == [35, 28, 70]


def test_a_function_of_a_module_has_its_attributes():
    class Scale(tf.Module):
        def __init__(self):
            self.factor = tf.Variable(3)

        def __call__(self, x):
            return self.factor * x

    function = tf.function(Scale())
    function.factor.assign(4)
    assert function(2) == 8


def test_a_copied_object_gets_a_method_of_its_own():
    class Adder:
        def __init__(self):
            self.amount = tf.Variable(1.0)
            self.shortcut = self.add

        @tf.function
        def add(self, x):
            return x + self.amount

    original = Adder()
    copied = copy.deepcopy(original)
    copied.amount.assign(5.0)
    assert (float(original.shortcut(1.0)), float(copied.shortcut(1.0))) == (2.0, 6.0)

    class Holder:
        add = original.add

    assert float(Holder().add(2.0)) == 3.0


def test_a_trace_describes_keywords_that_are_no_identifiers():
    keywords = dict.fromkeys(["1", "a-b", "a_b", "in"], tf.constant(1))
    trace = tf.function(lambda **given: given["in"]).get_concrete_function(**keywords)
    assert list(trace.function_type.parameters) == ["arg_1", "a_b", "a_b_", "in_"]
    assert "a_b" in repr(trace) and trace(**keywords) == 1
