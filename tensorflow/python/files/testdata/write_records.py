"""Writes the TFRecord files here. Run it in this folder with TensorFlow itself."""

import tensorflow as tf

for compression in ("", "GZIP", "ZLIB"):
    with tf.io.TFRecordWriter(f"{compression.lower() or 'plain'}.tfrecord", compression) as writer:
        for record in (b"first", b"", bytes(range(256))):
            writer.write(record)
