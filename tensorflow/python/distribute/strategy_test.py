import copy
import threading

import numpy as np
import pytest

import tensorflow as tf
from tensorflow import distribute


def _where():
    return distribute.has_strategy(), distribute.in_cross_replica_context()


def test_default_contexts():
    strategy, replica = distribute.get_strategy(), distribute.get_replica_context()
    assert (replica.strategy, replica.num_replicas_in_sync, replica.devices) == (strategy, 1, ("",))
    with strategy.scope():
        assert _where() == strategy.run(_where) == (False, False)
    assert replica.merge_call(lambda s, x: (s, x, _where()), (1,)) == (strategy, 1, (False, True))
    assert copy.deepcopy(strategy) is strategy


def test_reductions_over_one_replica():
    strategy, replica = distribute.get_strategy(), distribute.get_replica_context()
    x = tf.constant([[1, 2], [4, 6]])
    assert strategy.reduce(distribute.ReduceOp.SUM, x, None) is strategy.gather(x, 0) is x
    np.testing.assert_array_equal(strategy.reduce("sum", {"x": x}, 1)["x"], [3, 10])
    np.testing.assert_array_equal(strategy.reduce("MEAN", x, 0), [2.5, 4])
    assert replica.all_reduce("SUM", [2.0])[0].numpy() == replica.all_gather(2.0, 0).numpy() == 2
    assert strategy.extended.batch_reduce_to("SUM", [(3, None)]) == [3]
    assert strategy.experimental_local_results([1]) == ([1],)
    with pytest.raises(ValueError, match="MAX"):
        strategy.reduce("max", x, None)


def test_run_converts_its_function():
    def step(x, scale):
        if x > 0:
            return x * scale
        return -x

    run = tf.function(lambda x: distribute.get_strategy().run(step, (x,), {"scale": 3}))
    assert [int(run(tf.constant(x))) for x in (2, -2)] == [6, 2]


def test_updates_and_inputs():
    strategy, variable = distribute.get_strategy(), tf.Variable(1.0)
    assert strategy.extended.update(variable, lambda v, x: float(v.assign_add(x)), (2,)) == 3
    assert strategy.extended.update(variable, float, group=False) == (3,)
    assert strategy.distribute_datasets_from_function(lambda c: c.num_input_pipelines) == 1
    assert strategy.experimental_distribute_values_from_function(tuple) == (0, 1)
    context = distribute.InputContext(num_replicas_in_sync=4)
    assert context.get_per_replica_batch_size(8) == 2
    with pytest.raises(ValueError, match="divisible"):
        context.get_per_replica_batch_size(9)


def test_scopes_of_another_strategy():
    strategy, elsewhere = distribute.OneDeviceStrategy("/cpu:0"), []
    with strategy.scope():
        variable = tf.Variable(0)
        assert (_where(), strategy.run(_where)) == ((True, True), (True, False))
        thread = threading.Thread(target=lambda: elsewhere.append(_where()))
        thread.start()
        thread.join()
        with pytest.raises(RuntimeError, match="scope"):
            distribute.OneDeviceStrategy("/cpu:0").run(_where)
    assert elsewhere == [_where()] == [(False, False)]
    assert not distribute.get_strategy().extended.variable_created_in_scope(variable)
    merge = tf.__internal__.distribute.interim.maybe_merge_call
    assert strategy.run(merge, (lambda _: _where(), strategy)) == (True, True)
    distribute.experimental_set_strategy(strategy)
    assert distribute.get_strategy() is strategy
    distribute.experimental_set_strategy(None)
    assert not distribute.has_strategy()


def test_other_strategies_say_that_they_are_missing():
    with pytest.raises(NotImplementedError, match="TPUStrategy is not supported"):
        distribute.TPUStrategy()


def test_one_device_places_variables_and_ops():
    (cpu,) = tf.config.list_physical_devices("CPU")
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    strategy = distribute.OneDeviceStrategy("/cpu:1")
    with strategy.scope():
        variable = tf.Variable(1.0)
    assert (
        (variable.device,)
        == (strategy.run(tf.ones, ([2],)).device,)
        == strategy.extended.worker_devices
    )
