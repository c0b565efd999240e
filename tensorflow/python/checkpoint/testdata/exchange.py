"""Writes or checks checkpoints of every kind of state, with TensorFlow or with Rillflow.

Usage: exchange.py write|check FOLDER
"""

import sys

import numpy as np

import tensorflow as tf

DTYPES = [
    "bool",
    "int8",
    "uint16",
    "int64",
    "uint64",
    "float16",
    "bfloat16",
    "float64",
    "complex64",
]
STRINGS = [[b"", b"\x00\xff"], [b"x" * 200, b"y"]]


class Note(tf.train.experimental.PythonState):
    def __init__(self, text):
        self.text = text

    def serialize(self):
        return self.text

    def deserialize(self, string_value):
        self.text = string_value


class Optimizer(tf.Module):
    def __init__(self, variable, value):
        super().__init__()
        object.__setattr__(self, "slots", {id(variable): tf.Variable(value)})

    def get_slot_names(self):
        return ["m/1"]

    def get_slot(self, variable, name):
        return self.slots[id(variable)]

    def _create_or_restore_slot_variable(self, slot_variable_position, slot_name, variable):
        slot_variable_position.restore(self.get_slot(variable, slot_name))


def build(number):
    """Returns a checkpoint whose state follows from `number`."""
    model = tf.Module()
    model.by_dtype = {name: tf.Variable(tf.cast([number, 0], name)) for name in DTYPES}
    model.nested = [(tf.Variable(np.arange(260, dtype="int16").reshape(2, 130) * number),)]
    model.strings = tf.Variable([[text * number for text in row] for row in STRINGS])
    model.empty = tf.Variable(tf.zeros([0, 3]))
    model.itself = model
    table = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, -1)
    table.insert(tf.constant([f"key{number}"]), tf.constant([number], tf.int64))
    return tf.train.Checkpoint(
        model=model,
        table=table,
        generator=tf.random.Generator.from_seed(number),
        note=Note(b"note%d" % number),
        optimizer=Optimizer(model.empty, float(number)),
    )


def state_of(checkpoint):
    variables = [*checkpoint.model.variables, *checkpoint.optimizer.slots.values()]
    tensors = [*variables, *checkpoint.table.export(), checkpoint.generator.state]
    return [np.asarray(tensor.numpy()).tolist() for tensor in tensors], checkpoint.note.text


def write(folder):
    tf.train.CheckpointManager(build(1), folder, 1).save()
    policy = tf.train.experimental.MaxShardSizePolicy(200)
    sliced = tf.train.Checkpoint(v=build(1).model.nested[0][0])
    options = tf.train.CheckpointOptions(experimental_sharding_callback=policy)
    sliced.write(f"{folder}/sliced", options)


def check(folder):
    restored = build(0)
    restored.restore(tf.train.latest_checkpoint(folder)).assert_consumed()
    assert state_of(restored) == state_of(build(1))
    sliced = tf.train.Checkpoint(v=build(0).model.nested[0][0])
    sliced.read(f"{folder}/sliced").assert_consumed()
    assert sliced.v.numpy().ravel().tolist() == list(range(260))


if __name__ == "__main__":
    {"write": write, "check": check}[sys.argv[1]](sys.argv[2])
