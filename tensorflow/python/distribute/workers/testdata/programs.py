"""What the workers of the tests run: `programs.py PROGRAM FOLDER [ARGUMENT]`.

Each writes its result to FOLDER/<index>.json. Training also runs in one process, to compare.
"""

from __future__ import annotations

import json
import os
import signal
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

import tensorflow as tf

_RANDOM = np.random.default_rng(0)
X, Y = _RANDOM.normal(size=(49, 5)).astype("float32"), _RANDOM.integers(0, 3, 49)
BATCH, EPOCHS = 12, 3


def _index(strategy: Any) -> int:
    return strategy.cluster_resolver.task_id if strategy.cluster_resolver else 0


def _die_if(condition: bool) -> None:
    if condition:
        os.kill(os.getpid(), signal.SIGKILL)


def custom_loop(strategy: Any, folder: Path, fatal_epoch: str = "") -> Any:
    """Momentum, with a sparse gradient and a last batch of one row. All save to one folder."""
    random = np.random.default_rng(_index(strategy))
    with strategy.scope():
        shapes = (3, 5), (5, 40), (40, 40), (40, 3)
        weights = [tf.Variable(random.normal(0, 0.2, x), dtype=tf.float32) for x in shapes]
        speeds = [tf.Variable(tf.zeros_like(weight)) for weight in weights]
        epoch = tf.Variable(0)
        seen = tf.Variable(
            0,
            synchronization=tf.VariableSynchronization.ON_READ,
            aggregation=tf.VariableAggregation.SUM,
        )

    def step(x: Any, y: Any) -> None:
        with tf.GradientTape() as tape:
            hidden = x + tf.gather(weights[0], y)
            for weight in weights[1:]:
                hidden = tf.tanh(hidden @ weight)
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(y, hidden)
            loss = tf.nn.compute_average_loss(losses, global_batch_size=BATCH)
        gradients = tape.gradient(loss, weights)
        gradients = tf.distribute.get_replica_context().all_reduce("SUM", gradients)
        for weight, speed, gradient in zip(weights, speeds, gradients):
            speed.assign(0.5 * speed + tf.convert_to_tensor(gradient))
            weight.assign_sub(0.1 * speed)
        seen.assign_add(tf.size(y))

    train = tf.function(lambda batch: strategy.run(step, batch))
    batches = tf.data.Dataset.from_tensor_slices((X, Y)).batch(BATCH)
    checkpoint = tf.train.Checkpoint(weights=weights, speeds=speeds, epoch=epoch, seen=seen)
    manager = tf.train.CheckpointManager(checkpoint, folder / "checkpoints", max_to_keep=1)
    manager.restore_or_initialize()
    first = int(epoch)
    while epoch < EPOCHS:
        for batch in strategy.experimental_distribute_dataset(batches):
            train(batch)
            _die_if(fatal_epoch == str(int(epoch)) and _index(strategy) == 1)
        epoch.assign_add(1)
        manager.save()
    plan = train.experimental_get_plan(batch) if first < EPOCHS else ""
    return {"first": first, "seen": seen, "weights": weights, "plan": plan}


def fit(strategy: Any, folder: Path, fatal_epoch: str = "") -> Any:
    """Keras, with a backup after each epoch."""
    keras = tf.keras
    keras.utils.set_random_seed(_index(strategy))
    with strategy.scope():
        layers = keras.layers.Dense(40, "tanh"), keras.layers.Dense(3, "softmax")
        model = keras.Sequential([keras.Input([5]), *layers])
        model.compile("adam", "sparse_categorical_crossentropy")

    def on_batch(batch: int, logs: Any) -> None:
        epoch = int(model.optimizer.iterations) // 4
        _die_if(fatal_epoch == str(epoch) and batch == 1 and _index(strategy) == 1)

    callbacks = [
        keras.callbacks.BackupAndRestore(str(folder / "backup")),
        keras.callbacks.LambdaCallback(on_train_batch_begin=on_batch),
    ]
    history = model.fit(X[:48], Y[:48], BATCH, EPOCHS, 0, callbacks, shuffle=False).history
    predicted = model.predict(X[:13], BATCH, verbose=0)
    return {"losses": history["loss"], "weights": [*model.get_weights(), predicted]}


def _batches(strategy: Any, dataset: Any, policy: str) -> Any:
    options = tf.data.Options()
    options.experimental_distribute.auto_shard_policy = tf.data.experimental.AutoShardPolicy[policy]
    return list(strategy.experimental_distribute_dataset(dataset.with_options(options)))


def collectives(strategy: Any, folder: Path) -> Any:
    """One of each kind."""
    index = _index(strategy)
    with strategy.scope():
        text = tf.Variable([f"from {index}"])
        first = tf.Variable(0, aggregation=tf.VariableAggregation.ONLY_FIRST_REPLICA)
        mean = tf.Variable(0.0, aggregation=tf.VariableAggregation.MEAN)

    def step(x: Any) -> Any:
        replica = tf.distribute.get_replica_context()
        first.assign(index + 7)
        mean.assign(x)
        with tf.GradientTape() as tape:
            tape.watch(x)
            mixed = [x * x, tf.fill([500], tf.cast(x, tf.bfloat16)), tf.cast(x, tf.int64)]
            squares, halves, whole = replica.all_reduce("SUM", mixed)
        half = tf.cast(halves[-1], tf.float32)
        rows = replica.all_gather(tf.fill([index * 200], index), 0)
        return squares, tape.gradient(squares, x), half, whole, tf.reduce_sum(rows)

    own = tf.constant(index + 1.0)
    paths = [str(folder / f"{index}_{number}.txt") for number in range(4)]
    for number, path in enumerate(paths):
        Path(path).write_text(f"{number}0\n{number}1\n")
    shuffled = tf.data.Dataset.list_files(paths).flat_map(tf.data.TextLineDataset)
    lines = [x.map(tf.strings.to_number) for x in (tf.data.TextLineDataset(paths), shuffled)]
    uneven = strategy.distribute_datasets_from_function(
        lambda context: tf.data.Dataset.range(context.input_pipeline_id).batch(1)
    )
    return {
        "chief": strategy.cluster_resolver.is_chief,
        "eager": strategy.run(step, (own,)),
        "traced": tf.function(lambda x: strategy.run(step, (x,)))(own),
        "variables": [text.numpy()[0].decode(), first, mean],
        "gathered": strategy.gather(own[None], 0),
        "data": _batches(strategy, tf.data.Dataset.range(8).batch(6), "AUTO"),
        "off": _batches(strategy, tf.data.Dataset.range(3).batch(3), "OFF"),
        "files": [tf.concat(_batches(strategy, x.batch(3), "AUTO"), 0) for x in lines],
        "uneven": list(uneven),
    }


def _outcome(strategy: Any, size: int) -> str:
    try:
        return str(strategy.reduce("SUM", tf.ones([size]), None).numpy()[0])
    except tf.errors.OpError as error:
        return f"{type(error).__name__}: {error.message}"


def mismatch(strategy: Any, folder: Path) -> Any:
    """Shapes that differ, then equal ones, and then a collective that worker 1 never makes."""
    outcomes = [_outcome(strategy, 1000 + _index(strategy)), _outcome(strategy, 1000)]
    return outcomes if _index(strategy) else [*outcomes, _outcome(strategy, 1)]


def stuck(strategy: Any, folder: Path) -> None:
    """Worker 1 never comes."""
    time.sleep(600 * _index(strategy))
    options = tf.distribute.experimental.CommunicationOptions(timeout_seconds=0.3)
    strategy.extended.reduce_to("SUM", 1.0, "CPU:0", options)


def failing(strategy: Any, folder: Path) -> None:
    """Worker 1 raises."""
    strategy.reduce("SUM", 1 / (1 - _index(strategy)), None)


def run(name: str, strategy: Any, folder: Path, *arguments: str) -> Any:
    """Returns a program's result as plain data."""
    result = globals()[name](strategy, folder, *arguments)
    return json.loads(json.dumps(result, default=lambda x: np.asarray(x).tolist()))


if __name__ == "__main__":
    names, place, *rest = sys.argv[1:]
    settings = tf.distribute.experimental.CommunicationOptions(
        bytes_per_pack=400, timeout_seconds=float(os.environ.get("TIMEOUT", 60))
    )
    workers = tf.distribute.MultiWorkerMirroredStrategy(communication_options=settings)
    results = {name: run(name, workers, Path(place), *rest) for name in names.split(",")}
    Path(place, f"{_index(workers)}.json").write_text(json.dumps(results))
