from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tensorflow as tf


def in_threads(function, arguments):
    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(function, arguments))


@pytest.mark.parametrize("wrap", [tf.function, lambda f: f], ids=["traced", "eager"])
def test_a_section_loses_no_update(wrap):
    section, total = tf.CriticalSection(), tf.Variable(tf.zeros([20000]))
    step = wrap(lambda: section.execute(lambda: total.assign(tf.abs(total) + 1))[0])
    seen = in_threads(lambda _: [float(step()) for _ in range(50)], range(4))
    assert sorted(np.ravel(seen)) == list(range(1, 201))


@pytest.mark.parametrize("wrap", [tf.function, lambda f: f], ids=["traced", "eager"])
def test_an_error_releases_the_section(wrap):
    section = tf.CriticalSection()
    pick = wrap(lambda i: section.execute(lambda: tf.gather(tf.Variable.read_value(table), i)))
    table = tf.Variable([5])
    with pytest.raises(tf.errors.InvalidArgumentError):
        pick(tf.constant(3))
    assert pick(tf.constant(0)) == 5


def test_entering_twice_is_refused():
    first, second = (tf.CriticalSection(shared_name="one") for _ in range(2))
    with pytest.raises(ValueError, match="deadlock"):
        first.execute(lambda: second.execute(lambda: 1))


def test_two_sections_share_a_variable_only_if_both_agree():
    sections, variable = [tf.CriticalSection(), tf.CriticalSection()], tf.Variable(1)

    @tf.function
    def bump(exclusive):
        return [each.execute(lambda: variable.assign_add(1), exclusive) for each in sections]

    assert bump(False) == [2, 3]
    with pytest.raises(ValueError, match="exclusive_resource_access"):
        bump(True)


def test_simultaneous_calls_share_a_batch():
    @tf.nondifferentiable_batch_function(1, 4, 60_000_000)
    def centre(x):
        return x - tf.reduce_mean(x)

    results = in_threads(centre, [tf.constant([1.0]), tf.constant([2.0, 3.0]), tf.constant([6.0])])
    assert [list(result) for result in results] == [[-2], [-1, 0], [3]]


def test_batches_are_padded_and_split_to_the_allowed_sizes():
    @tf.nondifferentiable_batch_function(1, 8, 1, allowed_batch_sizes=[2, 4])
    def batch_size(x):
        return x * 0 + tf.size(x)

    np.testing.assert_array_equal(batch_size(tf.range(5)), [4, 4, 4, 4, 2])
    with pytest.raises(tf.errors.InvalidArgumentError, match="rows"):
        batch_size(tf.range(9))
