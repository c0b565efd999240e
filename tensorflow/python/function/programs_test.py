"""Whole programs as people write them. The expected values were recorded from TensorFlow 2.22."""

import numpy as np

import tensorflow as tf


def normal(*shape, seed=0):
    values = np.random.default_rng(seed + sum(shape)).normal(size=shape)
    return tf.constant(values.astype(np.float32) * 0.5)


def weights(*shape):
    return tf.Variable(normal(*shape, seed=1))


def assert_sizes(results, want):
    """Compares the sum of the magnitudes in each result, to four digits."""
    np.testing.assert_allclose([np.abs(x).sum() for x in tf.nest.flatten(results)], want, 6e-4)


def test_training_an_lstm_on_batches_of_any_size():
    variables = embeddings, kernel, bias = weights(11, 4), weights(9, 20), weights(20)

    @tf.function(input_signature=[tf.TensorSpec([None] * rank, tf.int32) for rank in (2, 1)])
    def lstm(ids, lengths):
        x = tf.transpose(tf.nn.embedding_lookup(embeddings, ids), [1, 0, 2])
        h = c = tf.zeros([tf.shape(x)[1], 5])
        outputs = tf.TensorArray(tf.float32, size=len(x))
        for t in tf.range(len(x)):
            i, f, g, o = tf.split(tf.concat([x[t], h], -1) @ kernel + bias, 4, axis=-1)
            alive = (t < lengths)[:, tf.newaxis]
            c = tf.where(alive, tf.sigmoid(f) * c + tf.sigmoid(i) * tf.tanh(g), c)
            h = tf.where(alive, tf.sigmoid(o) * tf.tanh(c), h)
            outputs = outputs.write(t, h)
        return outputs.stack()

    @tf.function(reduce_retracing=True)
    def step(ids):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(lstm(ids, tf.range(len(ids)) + 1) ** 2)
        gradients, norm = tf.clip_by_global_norm(tape.gradient(loss, variables), 0.1)
        embeddings.scatter_sub(gradients[0])
        kernel.assign_sub(gradients[1])
        bias.assign_sub(gradients[2])
        return loss, norm

    batches = [tf.reshape(tf.range(n * t) % 11, [n, t]) for n, t in [(2, 3), (3, 4), (4, 2)]]
    assert_sizes(list(map(step, batches)), [0.03123, 0.04187, 0.03148, 0.05106, 0.03593, 0.05531])


def test_a_gan_with_two_tapes_and_a_gradient_penalty():
    tf.random.set_seed(0)
    variables = generator, filters, dense = weights(3, 16), weights(3, 3, 1, 2), weights(8, 1)

    def critic(x):
        return tf.reshape(tf.nn.leaky_relu(tf.nn.conv2d(x, filters, 2, "SAME")), [-1, 8]) @ dense

    @tf.function(input_signature=[tf.TensorSpec([None, 4, 4, 1])])
    def step(real):
        count = tf.shape(real)[0]
        with tf.GradientTape() as generator_tape, tf.GradientTape() as critic_tape:
            fake = tf.reshape(tf.tanh(tf.random.normal([count, 3]) @ generator), tf.shape(real))
            mixed = real + tf.random.uniform([count, 1, 1, 1]) * (fake - real)
            with tf.GradientTape() as tape:
                tape.watch(mixed)
                score = critic(mixed)
            slope = tf.sqrt(tf.reduce_sum(tape.gradient(score, mixed) ** 2, [1, 2, 3]))
            generator_loss = -tf.reduce_mean(critic(fake))
            loss = tf.reduce_mean(10 * (slope - 1) ** 2 - critic(real)[:, 0]) - generator_loss
        gradients = generator_tape.gradient(generator_loss, [generator])
        gradients += critic_tape.gradient(loss, [filters, dense])
        for variable, gradient in zip(variables, gradients):
            variable.assign_sub(0.01 * gradient)
        return loss, generator_loss

    results = [step(normal(count, 4, 4, 1)) for count in (2, 3)]
    assert_sizes(results, [1.049, 0.1002, 0.6798, 0.07326])


def test_differentiating_an_adaptive_integrator_twice():
    stiffness = tf.Variable(1.3, dtype=tf.float64)

    def slope(y):
        return tf.stack([y[1], -stiffness * tf.sin(y[0])])

    @tf.function
    def solve(y):
        time, step = tf.constant(0, tf.float64), tf.constant(0.1, tf.float64)
        while time < 2:
            step = tf.minimum(step, 2 - time)
            before = slope(y)
            after = slope(y + step * before)
            if tf.norm(after - before) * step < 0.01:
                y += step * (before + after) / 2
                time += step
                step *= 1.2
            else:
                step /= 2
        return y

    def derivatives():
        with tf.GradientTape() as outer:
            with tf.GradientTape() as inner:
                y = solve(tf.constant([1, 0], tf.float64))
            first = inner.gradient(y, stiffness)
        return y, first, outer.gradient(first, stiffness)

    for run in (derivatives, tf.function(derivatives)):
        assert_sizes(run(), [1.45, 0.5219, 1.599])


def test_greedy_decoding_with_a_growing_tensor():
    logits = normal(7, 7) * 4

    @tf.function
    def decode(start):
        tokens, done = start[:, None], tf.zeros_like(start, tf.bool)
        for _ in tf.range(6):
            tf.autograph.experimental.set_loop_options(
                shape_invariants=[(tokens, tf.TensorShape([None, None]))]
            )
            best = tf.argmax(tf.gather(logits, tokens[:, -1]), -1, output_type=tf.int32)
            tokens = tf.concat([tokens, best[:, None]], 1)
            done |= best == 0
            if tf.reduce_all(done):
                break
        return tokens

    tokens = decode(tf.constant([1, 2])).numpy()
    assert tokens.shape == (2, 7)
    np.testing.assert_array_equal(tokens[:, 1:], np.argmax(logits, -1)[tokens[:, :-1]])
