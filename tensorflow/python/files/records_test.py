import gzip
import pathlib
import struct
import zlib

import numpy as np
import pytest

import tensorflow as tf

DATA = pathlib.Path(__file__).parent / "testdata"
RECORDS = [b"first", b"", bytes(range(256))]
FILES = {"": "plain.tfrecord", "GZIP": "gzip.tfrecord", "ZLIB": "zlib.tfrecord"}
PLAIN = (DATA / FILES[""]).read_bytes()
iterate = tf.compat.v1.io.tf_record_iterator


def write(path, records, options=None):
    with tf.io.TFRecordWriter(path, options) as writer:
        for record in records:
            writer.write(record)


def masked_checksum(data):
    value = 0xFFFFFFFF
    for byte in data:
        value ^= byte
        for _ in range(8):
            value = value >> 1 ^ (0x82F63B78 if value & 1 else 0)
    value ^= 0xFFFFFFFF
    return struct.pack("<I", ((value >> 15 | value << 17) + 0xA282EAD8) & 0xFFFFFFFF)


@pytest.mark.parametrize("compression", FILES)
def test_files_are_those_of_upstream(compression, tmp_path):
    assert list(iterate(DATA / FILES[compression], compression)) == RECORDS
    write(tmp_path / "f", RECORDS, compression)
    expand = {"": bytes, "GZIP": gzip.decompress, "ZLIB": zlib.decompress}[compression]
    assert expand((tmp_path / "f").read_bytes()) == PLAIN


@pytest.mark.parametrize("compression", FILES)
@pytest.mark.parametrize("scheme", ["ram", "memory"])
def test_records_may_exceed_the_buffers(compression, scheme):
    random = np.random.default_rng(0)
    records = [random.bytes(size) for size in (10, 131_060, 400_000, 0, 131_072, 5)]
    write(f"{scheme}://large", records, compression)
    assert list(iterate(f"{scheme}://large", compression)) == records


def test_options_reach_zlib(tmp_path):
    for level in (0, 9):
        options = tf.io.TFRecordOptions("ZLIB", compression_level=level)
        write(tmp_path / str(level), [bytes(10_000)], options)
    assert (tmp_path / "9").stat().st_size < 200 < 10_000 < (tmp_path / "0").stat().st_size


def test_concatenated_gzip_files_read_as_one(tmp_path):
    (tmp_path / "f").write_bytes((DATA / FILES["GZIP"]).read_bytes() * 2)
    assert list(iterate(tmp_path / "f", "GZIP")) == RECORDS * 2


def test_every_cut_and_every_altered_byte_is_reported_after_the_good_records(tmp_path):
    start = 16 + 5 + 16
    for at in range(start + 1, len(PLAIN)):
        for damaged in (PLAIN[:at], PLAIN[:at] + bytes([PLAIN[at] ^ 1]) + PLAIN[at + 1 :]):
            (tmp_path / "f").write_bytes(damaged)
            records = iterate(tmp_path / "f")
            assert [next(records), next(records)] == RECORDS[:2]
            with pytest.raises(tf.errors.DataLossError, match=f"record at {start} in {tmp_path}/f"):
                next(records)


@pytest.mark.parametrize("compression", ["GZIP", "ZLIB"])
def test_a_cut_compressed_file_is_reported(compression, tmp_path):
    whole = (DATA / FILES[compression]).read_bytes()
    for size in range(1, len(whole)):
        (tmp_path / "cut").write_bytes(whole[:size])
        with pytest.raises(tf.errors.DataLossError, match="cut"):
            list(iterate(tmp_path / "cut", compression))
    with pytest.raises(tf.errors.DataLossError, match=f"compression_type='{compression}'"):
        next(iterate(DATA / FILES[compression]))


def test_a_growing_file_can_be_followed(tmp_path):
    (tmp_path / "f").write_bytes(PLAIN[:10])
    records = iterate(tmp_path / "f")
    with pytest.raises(tf.errors.DataLossError):
        next(records)
    (tmp_path / "f").write_bytes(PLAIN)
    assert list(records) == RECORDS
    (tmp_path / "f").unlink()
    (tmp_path / "f").write_bytes(PLAIN * 2)
    records.reopen()
    assert list(records) == RECORDS


def test_a_length_that_lies_is_not_allocated(tmp_path, monkeypatch):
    length = struct.pack("<Q", 1 << 60)
    (tmp_path / "f").write_bytes(length + masked_checksum(length) + b"short")
    with pytest.raises(tf.errors.DataLossError, match="RILLFLOW_MAX_RECORD_BYTES"):
        next(iterate(tmp_path / "f"))
    monkeypatch.setenv("RILLFLOW_MAX_RECORD_BYTES", str(1 << 61))
    with pytest.raises(tf.errors.DataLossError, match="truncated"):
        next(iterate(tmp_path / "f"))


@pytest.mark.parametrize("scheme", ["ram", "memory"])
def test_the_threads_of_a_dataset_read_any_file_system(scheme):
    for number in range(6):
        write(f"{scheme}://shards/{number}", [b"%d" % number] * 50, "GZIP")
    paths = tf.data.Dataset.list_files(f"{scheme}://shards/*")
    records = tf.data.TFRecordDataset(paths, "GZIP", num_parallel_reads=3).prefetch(2)
    assert sorted(map(int, records.as_numpy_iterator())) == sorted(list(range(6)) * 50)
