"""Eight threads share functions, variables, tables and generators. See also --config=tsan."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tensorflow as tf

THREADS = 8
# From this many elements, an eager op releases the GIL.
LARGE = 1 << 16


def together(work):
    """Returns work(i) of each thread i. They start at one moment."""
    barrier = threading.Barrier(THREADS)

    def begin(number):
        barrier.wait()
        return work(number)

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(begin, range(THREADS)))


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-4)


def test_first_calls_trace_once_and_make_one_variable():
    made = []

    @tf.function
    def count():
        if not made:
            made.append(tf.Variable(0))
        made[0].assign_add(1)

    together(lambda _: count())
    assert (len(made), int(made[0]), count.experimental_get_tracing_count()) == (1, THREADS, 2)


@pytest.mark.parametrize(
    "options", [{}, {"reduce_retracing": True}, {"input_signature": [tf.TensorSpec([None, 32])]}]
)
def test_new_shapes_arrive_at_once(options):
    weights = normal(32, 32)
    inner = tf.function(lambda x: tf.tanh(x @ weights) * 2 + 1, **options)
    outer = tf.function(lambda x: tf.reduce_sum(tf.square(inner(x)), 1), **options)

    def work(number):
        for rows in range(number + 1, number + 25):
            x = normal(rows, 32)
            close(outer(x), np.square(np.tanh(x @ weights) * 2 + 1).sum(1))

    together(work)


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function])
def test_no_update_is_lost_and_no_read_is_torn(wrap):
    first, second, rows = (tf.Variable(tf.zeros([LARGE])) for _ in range(3))
    ones, places = tf.ones([LARGE]), tf.range(LARGE)

    def forward():
        first.assign_add(ones * 2 - 1)
        second.assign_sub(ones)
        rows.scatter_add(tf.IndexedSlices(ones, places))

    def backward():
        rows.scatter_add(tf.IndexedSlices(ones, places))
        second.assign_sub(ones)
        first.assign_add(ones)

    steps = wrap(forward), wrap(backward)

    def work(number):
        for _ in range(10):
            steps[number % 2]()
            assert np.ptp(first.numpy()) == 0

    together(work)
    for variable in (first, -second, rows):
        np.testing.assert_array_equal(variable, np.full(LARGE, 10 * THREADS))


@pytest.mark.parametrize("kind", ["product", "convolution"])
def test_prepared_weights_are_whole_while_another_thread_assigns(kind):
    is_product = kind == "product"
    shape, x = (
        ([64, 64], tf.ones([32, 64])) if is_product else ([3, 3, 16, 16], tf.ones([2, 10, 10, 16]))
    )
    weights, scale = tf.Variable(tf.ones(shape)), tf.Variable(tf.fill(shape[-1:], 2.0))

    @tf.function
    def layer(x):
        y = x @ weights if is_product else tf.nn.conv2d(x, weights, 1, "VALID")
        return tf.nn.relu(y * scale + 1)

    def weight_in(y):
        found = (y.numpy() - 1) / 2 / np.prod(shape[:-1])
        close(found, np.full_like(found, round(found.flat[0])))
        return round(found.flat[0])

    def work(number):
        if number > 0:
            seen = [weight_in(layer(x)) for _ in range(20)]
            assert seen == sorted(seen)
            return
        for value in range(2, 21):
            weights.assign(tf.fill(shape, float(value)))
            assert weight_in(layer(x)) == value

    together(work)


def test_loops_branches_and_their_gradients():
    weights = normal(32, 32) / 8

    @tf.function
    def recur(xs, turns):
        states = tf.scan(lambda state, x: tf.tanh(state @ weights + x), xs, tf.zeros_like(xs[0]))
        total = states[-1]
        for turn in tf.range(turns):
            total = total * 2 if turn % 2 == 0 else total * 3
        return total

    def work(number):
        xs = normal(4, 64, 32) + number
        given = tf.constant(xs)
        state = np.zeros_like(xs[0])
        for x in xs:
            state = np.tanh(state @ weights + x)
        close(recur(given, tf.constant(2)), 6 * state)
        with tf.GradientTape() as tape:
            tape.watch(given)
            total = recur(given, tf.constant(3))
        close(tape.gradient(total, given)[-1], 12 * (1 - state**2))

    together(work)


def test_each_thread_has_its_own_tapes_and_may_share_a_persistent_one():
    weights, x = tf.Variable(normal(256, 256)), normal(4, 256)
    product = tf.function(lambda x: x @ weights)
    expected = x.T @ np.ones([4, 256])
    with tf.GradientTape(persistent=True) as shared:
        common = product(x) + x @ weights

    def work(number):
        with tf.GradientTape() as tape:
            y = product(x) * number + x @ weights
        close(tape.gradient(y, weights), (number + 1) * expected)
        close(shared.gradient(common, weights), 2 * expected)

    together(work)


def test_a_table_keeps_every_insertion():
    table = tf.lookup.experimental.MutableHashTable(tf.int64, tf.int64, -1)

    @tf.function
    def insert(keys):
        table.insert(keys, keys * 3)
        return table.lookup(keys)

    def work(number):
        for part in range(5):
            keys = np.arange(500) + 500 * (5 * number + part)
            np.testing.assert_array_equal(insert(keys), keys * 3)

    together(work)
    assert int(table.size()) == 2500 * THREADS


@pytest.mark.parametrize("kind", ["generator", "op"])
def test_no_random_numbers_are_drawn_twice(kind):
    def new_stream():
        tf.random.set_seed(1)
        source = tf.random.Generator.from_seed(1) if kind == "generator" else tf.random
        draw = tf.function(lambda: source.normal([4096]))
        return lambda count: [draw().numpy().tobytes() for _ in range(count)]

    try:
        alone = new_stream()(5 * THREADS)
        shared = new_stream()
        assert sorted(draw for some in together(lambda _: shared(5)) for draw in some) == sorted(
            alone
        )
    finally:
        tf.random.set_seed(None)


def test_async_threads_share_a_variable_and_a_pending_tensor():
    total = tf.Variable(tf.zeros([LARGE]))
    with tf.experimental.async_scope():
        pending = tf.ones([LARGE]) * 2

        def work(_):
            with tf.experimental.async_scope():
                for _ in range(10):
                    total.assign_add(pending - 1)

        together(work)
    np.testing.assert_array_equal(total, np.full(LARGE, 10 * THREADS))


def test_a_critical_section_makes_a_read_and_a_write_one_step():
    section, total = tf.CriticalSection(), tf.Variable(tf.zeros([LARGE]))
    step = tf.function(lambda: section.execute(lambda: total.assign(total + 1)))
    together(lambda _: [step() for _ in range(10)])
    np.testing.assert_array_equal(total, np.full(LARGE, 10 * THREADS))


def test_the_functions_of_a_loaded_model_are_first_called_at_once(tmp_path):
    model = tf.Module()
    model.weights = tf.Variable(normal(16, 16))
    spec = [tf.TensorSpec([None, 16])]
    model.calls = [tf.function(lambda x, k=k: x @ model.weights + k, spec) for k in range(4)]
    tf.saved_model.save(model, str(tmp_path))
    loaded, x = tf.saved_model.load(str(tmp_path)), normal(3, 16)
    together(lambda number: close(loaded.calls[number % 4](x), x @ normal(16, 16) + number % 4))


def test_a_summary_writer_keeps_every_event(tmp_path):
    writer = tf.summary.create_file_writer(str(tmp_path), max_queue=3)

    def work(number):
        with writer.as_default():
            for step in range(20):
                tf.summary.write("loss", 1.0, step=20 * number + step)

    together(work)
    writer.close()
    (path,) = tmp_path.iterdir()
    steps = [event.step for event in tf.compat.v1.train.summary_iterator(str(path))]
    assert sorted(steps[1:]) == list(range(20 * THREADS))


COUNT = 200


def slowly(x):
    """The same number, after enough work to be given threads."""
    return tf.reduce_min(tf.sort(tf.range(4096, dtype=tf.int64) + x))


def through_python(x):
    return tf.ensure_shape(tf.py_function(lambda x: x + 0, [x], tf.int64), [])


def tens(start):
    return tf.data.Dataset.range(start, start + 10).map(slowly)


PIPELINES = {
    "map": lambda numbers: numbers.map(slowly, 4).prefetch(8),
    "unordered": lambda numbers: numbers.map(slowly, 4, deterministic=False),
    "python": lambda numbers: numbers.map(through_python, 4).prefetch(2),
    "interleave": lambda numbers: numbers.shard(10, 0).interleave(tens, 4, 2, 2),
    "cache": lambda numbers: (
        numbers.map(slowly).cache().shuffle(50, 1).batch(7).prefetch(2).unbatch()
    ),
}


@pytest.mark.parametrize("name", PIPELINES)
def test_a_shared_iterator_delivers_each_element_once(name):
    iterator = iter(PIPELINES[name](tf.data.Dataset.range(COUNT)))
    takers = iterator.get_next_as_optional, tf.function(iterator.get_next_as_optional)

    def work(number):
        seen = []
        while (element := takers[number % 2]()).has_value():
            seen.append(int(element.get_value()))
        return seen

    assert sorted(x for seen in together(work) for x in seen) == list(range(COUNT))


@pytest.mark.parametrize("name", PIPELINES)
def test_each_iterator_of_a_shared_dataset_delivers_all(name):
    dataset = PIPELINES[name](tf.data.Dataset.range(40))
    assert together(lambda _: sorted(dataset.as_numpy_iterator())) == [list(range(40))] * THREADS


def test_an_iterator_is_saved_while_in_use(tmp_path):
    dataset = PIPELINES["map"](tf.data.Dataset.range(COUNT))
    iterator = iter(dataset)

    def work(number):
        before = [int(next(iterator)) for _ in range(10)]
        path = tf.train.Checkpoint(iterator=iterator).write(str(tmp_path / str(number)))
        after = [int(next(iterator)) for _ in range(10)]
        restored = iter(dataset)
        tf.train.Checkpoint(iterator=restored).read(path)
        start = int(next(restored))
        assert before[-1] < start <= after[0]
        assert [int(next(restored)) for _ in range(20)] == list(range(start + 1, start + 21))
        return before + after

    assert sorted(x for seen in together(work) for x in seen) == list(range(20 * THREADS))
