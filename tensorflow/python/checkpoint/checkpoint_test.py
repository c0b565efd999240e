import collections
import gc
import logging
import pathlib
import runpy

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.testing.recorded import recorded_test

DATA = pathlib.Path(__file__).parent / "testdata"
exchange = runpy.run_path(str(DATA / "exchange.py"))
test_recorded = recorded_test(__file__, "checkpoints")


def sharded(policy):
    return tf.train.CheckpointOptions(experimental_sharding_callback=policy)


@pytest.mark.parametrize("writer", ["upstream", "first_release"])
def test_kept_checkpoints_load(writer):
    exchange["check"](str(DATA / writer))


@pytest.mark.parametrize("scheme", ["", "ram://", "memory://"])
def test_every_kind_of_state_returns_from_every_file_system(scheme, tmp_path):
    folder = f"{scheme}{tmp_path}/run [1, 2] é"
    for _ in range(2):
        exchange["write"](folder)
        exchange["check"](folder)
    assert tf.train.list_variables(folder) == tf.train.list_variables(DATA / "upstream")


def test_a_directory_of_checkpoints_can_move(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tf.train.Checkpoint(v=tf.Variable(3)).save(pathlib.Path("old/c"))
    tf.io.gfile.rename("old", "new")
    assert tf.train.latest_checkpoint("new") == "new/c-1"
    assert tf.train.Checkpoint().save("c") == "c-1"
    assert tf.train.latest_checkpoint(".") == "./c-1"


def test_an_index_may_have_many_blocks(tmp_path):
    values = {f"{n * 7919 % 3001}{'k' * 100}": tf.Variable(n) for n in range(3001)}
    checkpoint = tf.train.Checkpoint(values=values)
    prefix = checkpoint.write(tmp_path / "c")
    for variable in values.values():
        variable.assign(-1)
    checkpoint.read(prefix).assert_consumed()
    assert [int(variable) for variable in values.values()] == list(range(3001))


def test_a_variable_made_while_tracing_is_restored_once(tmp_path):
    prefix = tf.train.Checkpoint(v=tf.Variable(10)).write(tmp_path / "c")
    checkpoint = tf.train.Checkpoint()
    checkpoint.read(prefix)

    @tf.function
    def step():
        if not hasattr(checkpoint, "v"):
            checkpoint.v = tf.Variable(0)
        return checkpoint.v.assign_add(1)

    assert [int(step()), int(step())] == [11, 12]


def test_a_function_restores_each_time_that_it_runs(tmp_path):
    checkpoint = tf.train.Checkpoint(v=tf.Variable(1))
    prefix = checkpoint.write(tmp_path / "c")

    @tf.function
    def restored():
        checkpoint.read(prefix)
        return checkpoint.v.assign_add(1)

    assert [int(restored()), int(restored())] == [2, 2]


def test_restoring_in_place_leaves_earlier_reads_alone(tmp_path):
    variable = tf.Variable(tf.ones([5_000_000]))
    checkpoint = tf.train.Checkpoint(v=variable)
    prefix = checkpoint.write(tmp_path / "c")
    before = variable.assign(tf.zeros([5_000_000])).value()
    checkpoint.read(prefix)
    assert (float(tf.reduce_max(before)), float(tf.reduce_min(variable))) == (0, 1)


def test_fewer_shards_replace_more(tmp_path):
    checkpoint = tf.train.Checkpoint(v=tf.Variable(np.arange(600.0).reshape(2, 3, 100)))
    prefix = checkpoint.write(
        tmp_path / "c", sharded(tf.train.experimental.MaxShardSizePolicy(500))
    )
    assert max(path.stat().st_size for path in tmp_path.glob("c.data*")) <= 500
    stored = tf.train.load_variable(prefix, "v/.ATTRIBUTES/VARIABLE_VALUE")
    np.testing.assert_array_equal(stored, checkpoint.v)
    checkpoint.write(prefix, sharded(tf.train.experimental.ShardByTaskPolicy()))
    assert tf.io.gfile.listdir(tmp_path) == ["c.data-00000-of-00001", "c.index"]


def test_a_policy_may_not_drop_a_tensor(tmp_path):
    class Forgetful(tf.train.experimental.ShardingCallback):
        description = "forgetful"

        def __call__(self, tensors):
            assert isinstance(tensors[0], tf.train.experimental.ShardableTensor)
            return [{each.checkpoint_key: {"": each.tensor}} for each in tensors[1:]]

    with pytest.raises(RuntimeError, match="forgetful"):
        tf.train.Checkpoint(v=tf.Variable(1)).write(tmp_path / "c", sharded(Forgetful()))


def test_slots_can_be_skipped(tmp_path):
    options = tf.train.CheckpointOptions(experimental_skip_slot_variables=True)
    restored = exchange["build"](0)
    restored.restore(DATA / "upstream/ckpt-1", options).assert_consumed()
    assert [float(slot) for slot in restored.optimizer.slots.values()] == [0]
    assert "OPTIMIZER_SLOT" not in str(tf.train.list_variables(restored.save(tmp_path, options)))


def test_saveable_objects_of_the_older_protocol(tmp_path):
    Spec = collections.namedtuple("Spec", "name tensor")

    class Pair(tf.Module):
        def __init__(self, *values):
            self.values = values

        def _gather_saveables_for_checkpoint(self):
            return {"pair": self.saveable}

        def saveable(self, name):
            self.specs = [Spec(f"{name}-{n}", value) for n, value in enumerate(self.values)]
            return self

        def restore(self, tensors, shapes):
            self.values = tuple(map(int, tensors))

    prefix = tf.train.Checkpoint(p=Pair(1, 2)).write(tmp_path / "c")
    assert tf.train.load_variable(prefix, "p/.ATTRIBUTES/pair-1") == 2
    pair = Pair(0, 0)
    tf.train.Checkpoint(p=pair).read(prefix).assert_consumed()
    assert pair.values == (1, 2)


def test_unrestored_values_are_reported_unless_that_is_expected(tmp_path, caplog):
    prefix = tf.train.Checkpoint(forgotten=tf.Variable(1)).save(tmp_path / "c")
    with caplog.at_level(logging.WARNING):
        tf.train.Checkpoint().restore(prefix).expect_partial()
        gc.collect()
        assert "forgotten" not in caplog.text
        tf.train.Checkpoint().restore(prefix)
        gc.collect()
        assert "forgotten" in caplog.text


@pytest.mark.parametrize("spec", ["4 3,2", "4", "4 -:-", "4 -1,2", "x 0,2", "4 0,2 ", "4 0,"])
def test_a_malformed_slice_is_refused(spec, tmp_path):
    with pytest.raises(tf.errors.InvalidArgumentError, match="is not a shape and a slice"):
        tf.raw_ops.SaveV2(
            prefix=f"{tmp_path}/c", tensor_names=["a"], shape_and_slices=[spec], tensors=[[1, 2]]
        )
    assert not tf.io.gfile.listdir(tmp_path)


def test_a_keras_model_and_its_optimizer(tmp_path):
    def build(seed):
        tf.keras.utils.set_random_seed(seed)
        layers = [tf.keras.Input([2]), tf.keras.layers.Dense(3)]
        model, optimizer = tf.keras.Sequential(layers), tf.keras.optimizers.Adam()
        for _ in range(seed):
            optimizer.apply([tf.ones(v.shape) for v in model.weights], model.weights)
        return tf.train.Checkpoint(model=model, optimizer=optimizer)

    saved, restored = build(2), build(1)
    restored.restore(saved.save(tmp_path / "c")).assert_consumed()
    states = (each.model.weights + each.optimizer.variables for each in (saved, restored))
    for expected, actual in zip(*states, strict=True):
        np.testing.assert_array_equal(actual.numpy(), expected.numpy())


@pytest.mark.parametrize(
    "prefix", ["c", "./c", "a/../c", "a//c", "ram://c", "ram:///a/c", "memory://c", "memory://a/c"]
)
def test_overwriting_under_each_kind_of_path(prefix, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").mkdir()
    for value in (1, 2):
        tf.train.Checkpoint(v=tf.Variable(value)).write(prefix)
    assert tf.train.load_variable(prefix, "v/.ATTRIBUTES/VARIABLE_VALUE") == 2
