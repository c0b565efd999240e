import zlib

import numpy as np
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

import tensorflow as tf
from tensorflow.python.testing.recorded import recorded_test

test_examples = recorded_test(__file__, "examples")
test_decoding = recorded_test(__file__, "decoding")

FEATURES = {
    "numbers": tf.io.RaggedFeature(tf.int64),
    "floats": tf.io.VarLenFeature(tf.float32),
    "words": tf.io.FixedLenSequenceFeature([], tf.string, allow_missing=True),
}


def example(numbers):
    lists = {
        "numbers": {"int64_list": {"value": numbers}},
        "floats": {"float_list": {"value": [1, 2]}},
        "words": {"bytes_list": {"value": [b"one", b"two"]}},
    }
    return tf.train.Example(features={"feature": lists}).SerializeToString()


def test_integers_of_every_length_in_a_large_batch():
    random = np.random.default_rng(0)
    rows = [
        (random.integers(-(row % 2), 2**62, 20) >> random.integers(row % 63, 63, 20)).tolist()
        for row in range(1000)
    ]
    parsed = tf.io.parse_example([example(row) for row in rows], FEATURES)
    assert parsed["numbers"].to_list() == rows


def test_damaged_examples_parse_or_raise():
    whole = example([1, 300, 2**50, -1, 7, 7, 7])
    damaged = [whole[:end] for end in range(len(whole))]
    for byte in (0, 1, 0x0B, 0x7F, 0x80, 0xFF):
        damaged += [whole[:i] + bytes([byte]) + whole[i + 1 :] for i in range(len(whole))]
    refused = 0
    for serialized in damaged:
        try:
            tf.io.parse_single_example(serialized, FEATURES)
        except tf.errors.InvalidArgumentError:
            refused += 1
    assert refused >= len(whole) - 1


def test_csv_as_people_save_it():
    assert tf.io.decode_csv("\ufeff1,2\r\n", [0, 0]) == [1, 2]
    with pytest.raises(tf.errors.InvalidArgumentError, match="field_delim=';'"):
        tf.io.decode_csv("1;2", [0, 0])


def test_decompression_has_a_limit_and_notices_a_cut(monkeypatch):
    compressed = zlib.compress(b"a" * 1000)
    monkeypatch.setenv("RILLFLOW_MAX_DECOMPRESSED_BYTES", "999")
    with pytest.raises(tf.errors.ResourceExhaustedError, match="RILLFLOW_MAX_DECOMPRESSED_BYTES"):
        tf.io.decode_compressed(compressed, "ZLIB")
    monkeypatch.setenv("RILLFLOW_MAX_DECOMPRESSED_BYTES", "1000")
    assert tf.io.decode_compressed(compressed, "ZLIB").numpy() == b"a" * 1000
    with pytest.raises(tf.errors.DataLossError, match="ends too soon"):
        tf.io.decode_compressed(compressed[:-5], "ZLIB")


@pytest.mark.parametrize(
    ("kind", "dtype", "value"),
    [
        ("SINT32", tf.int32, -(2**31)),
        ("SINT64", tf.int64, -3),
        ("SFIXED32", tf.int64, -5),
        ("FIXED64", tf.uint64, 2**63),
        ("UINT32", tf.uint32, 2**32 - 1),
        ("INT32", tf.int32, -1),
        ("DOUBLE", tf.float64, 0.1),
    ],
)
def test_fields_agree_with_the_protobuf_library(kind, dtype, value, tmp_path):
    field = {"name": "x", "number": 300, "type": f"TYPE_{kind}", "default_value": "7"}
    file = {"name": "a.proto", "message_type": [{"name": "A", "field": [field]}]}
    descriptors = descriptor_pb2.FileDescriptorSet(file=[file])
    source = tmp_path / "descriptors"
    source.write_bytes(descriptors.SerializeToString())
    pool = descriptor_pool.DescriptorPool()
    pool.Add(descriptors.file[0])
    message = message_factory.GetMessageClass(pool.FindMessageTypeByName("A"))(x=value)
    serialized = [message.SerializeToString(), b""]

    sizes, values = tf.io.decode_proto(serialized, "A", ["x"], [dtype], str(source))
    assert sizes.numpy().tolist() == [[1], [0]]
    assert values[0].numpy().tolist() == [[value], [7]]
    assert list(tf.io.encode_proto(sizes, values, ["x"], "A", str(source)).numpy()) == serialized


def test_the_graph_for_one_example_leaves_the_ops_splits_unused():
    parse = tf.function(lambda text: tf.io.parse_single_example(text, FEATURES)["numbers"])
    trace = parse.get_concrete_function(tf.TensorSpec([], tf.string))
    operations = trace.graph.get_operations()
    (parser,) = (each for each in operations if each.type == "ParseExampleV2")
    assert parser.outputs[-1].name not in {x.name for each in operations for x in each.inputs}
    np.testing.assert_array_equal(trace(tf.constant(example([4, 5]))), [4, 5])
