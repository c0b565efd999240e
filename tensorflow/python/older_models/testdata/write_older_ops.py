"""Writes the model `older_ops` and its results into a folder. Run it with TensorFlow itself."""

import json
import pathlib
import sys

import tensorflow as tf

raw = tf.raw_ops


def stateless(x):
    seed = tf.cast(x[0, :2] * 100, tf.int32)
    draw = {"shape": [3], "seed": seed}
    key, counter, algorithm = raw.StatelessRandomGetKeyCounterAlg(seed=seed)
    keyed = {"shape": [3], "key": key, "counter": counter}
    return [
        raw.StatelessRandomUniform(**draw),
        raw.StatelessRandomNormal(**draw, dtype=tf.float64),
        raw.StatelessTruncatedNormal(**draw),
        raw.StatelessRandomUniformInt(**draw, minval=2, maxval=90),
        raw.StatelessRandomUniformFullInt(**draw, dtype=tf.int32),
        raw.StatelessRandomUniformV2(**keyed, alg=algorithm),
        raw.StatelessRandomUniformV2(**keyed, alg=raw.StatelessRandomGetAlg()),
    ]


def counts(x):
    bins = tf.cast(x * 3, tf.int32)
    total = tf.data.experimental.Reducer(lambda _: 0.0, lambda sum_, y: sum_ + y, lambda y: y)
    grouping = tf.data.experimental.group_by_reducer(lambda _: tf.constant(0, tf.int64), total)
    return [
        tf.data.Dataset.from_tensor_slices(x[0]).apply(grouping).get_single_element(),
        tf.strings.length(tf.concat([tf.zeros([0], tf.string), ["ab"]], 0)),
        raw.Bincount(arr=bins, size=4, weights=x),
        raw.Bincount(arr=bins, size=2, weights=tf.zeros([0], tf.int32)),
        raw.ScatterNdNonAliasingAdd(input=x, indices=[[1, 1], [1, 1]], updates=x[0, :2]),
    ]


def images(x):
    common = {"input": x[None, :, :, None], "filter": x[:2, :2, None, None], "mode": "REFLECT"}
    common.update(paddings=[[0, 0], [1, 0], [1, 1], [0, 0]], strides=[1, 2, 1, 1], padding="VALID")
    boxes = {"boxes": tf.sort(x), "scores": x[:, 0], "max_output_size": 3}
    return [
        raw.FusedPadConv2D(**common),
        raw.FusedResizeAndPadConv2D(**common, size=[4, 3]),
        raw.FusedResizeAndPadConv2D(**common, size=[4, 3], resize_align_corners=True),
        raw.DrawBoundingBoxes(images=x[None, :, :, None], boxes=[[[0.0, 0.0, 0.5, 0.7]]]),
        raw.NonMaxSuppression(**boxes),
        raw.NonMaxSuppression(**boxes, iou_threshold=0.01),
    ]


def training(x):
    state = {"var": model.weights.handle}
    momentum = {"accum": model.mean.handle, "lr": 0.1, "grad": x, "momentum": 0.9}
    adam = {"m": model.mean.handle, "v": model.square.handle, "lr": 0.1, "epsilon": 1e-3}
    adam.update(beta1=0.9, beta2=0.99, beta1_power=0.81, beta2_power=0.98, grad=x)
    raw.ResourceApplyGradientDescent(**state, alpha=0.5, delta=x)
    for looks_ahead in (False, True):
        raw.ResourceApplyKerasMomentum(**state, **momentum, use_nesterov=looks_ahead)
        raw.ResourceApplyAdam(**state, **adam, use_nesterov=looks_ahead)
    return [model.weights + 0, model.mean + 0, model.square + 0]


if __name__ == "__main__":
    folder = pathlib.Path(sys.argv[1])
    x = [[0.1, 0.9, 0.5, 0.3], [0.2, 0.8, 0.6, 0.35], [0.7, 0.15, 0.95, 0.4]]
    model = tf.Module()
    model.weights, model.mean, model.square = (tf.Variable(x) for _ in range(3))
    names = []
    for function in (stateless, counts, images, training):
        names.append(function.__name__)
        setattr(model, names[-1], tf.function(function, [tf.TensorSpec([3, 4])], autograph=False))
    tf.saved_model.save(model, str(folder / "older_ops"), {})
    results = {name: [y.numpy().tolist() for y in getattr(model, name)(x)] for name in names}
    (folder / "older_ops.json").write_text(json.dumps({"x": x, "results": results}) + "\n")
