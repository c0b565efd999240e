"""Files as people save them, damaged files, and stored datasets."""

import gzip
import shutil
from pathlib import Path

import pytest

import tensorflow as tf
from tensorflow.python.data.base import build
from tensorflow.python.data.tracing import Traced

Dataset = tf.data.Dataset
CsvDataset = tf.data.experimental.CsvDataset
make_csv_dataset = tf.data.experimental.make_csv_dataset

CLEAN = 'id,name\n1,Zoë\n2,"a, ""b"""\n'
ROWS = [(1, "Zoë".encode()), (2, b'a, "b"')]


@pytest.fixture
def write(tmp_path):
    def write(contents, name="data [1] 表.csv"):
        (tmp_path / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return tmp_path / name

    return write


def outcomes(dataset):
    """The elements, with each error in its place."""
    iterator, seen = dataset.as_numpy_iterator(), []
    while len(seen) < 10000:
        try:
            seen.append(next(iterator))
        except StopIteration:
            return seen
        except tf.errors.OpError as error:
            seen.append(error)
    pytest.fail("The dataset does not end.")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        '\ufeff"id"' + CLEAN[2:],
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n" + CLEAN.replace("\n", "\n\r\n  \n"),
        CLEAN.rstrip(),
    ],
)
def test_csv_as_people_save_it(text, write):
    path = write(text)
    assert outcomes(CsvDataset(path, [tf.int32, tf.string], header=True)) == ROWS
    (batch,) = outcomes(make_csv_dataset(path, 9, num_epochs=1, shuffle=False))
    assert list(zip(batch["id"], batch["name"])) == ROWS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id;name\n1;a\n", "field_delim=';'"),
        ("id\tname\n1\ta\n", r"field_delim='\\t'"),
        ("Sales report\nid,name\n1,a\n", "title, 'Sales report'"),
        ("Sales report,\n\nid,name\n1,a\n", "title, 'Sales report'"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        (gzip.compress(CLEAN.encode()), "GZIP"),
    ],
)
def test_the_message_names_the_cause(text, cause, write):
    path = write(text)
    for defaults in ([0, ""], ["", ""]):
        with pytest.raises(tf.errors.InvalidArgumentError, match=cause):
            list(CsvDataset(path, defaults, header=True))
    with pytest.raises((ValueError, tf.errors.InvalidArgumentError), match=cause):
        make_csv_dataset(path, 1)


def test_a_bad_row_names_its_line_and_spares_the_others(write):
    path = write('1,"two\r\nlines"\n\nx,a\n2\n3,"a"b\n4,ok\n5,"open\n6,lost')
    first, number, count, quote, good, unclosed = outcomes(CsvDataset(path, [0, ""]))
    assert (first, good) == ((1, b"two\r\nlines"), (4, b"ok"))
    assert f"{path}, line 4: Field 0 in record is not a valid int32: 'x'" in number.message
    assert "line 5: Expect 2 fields but have 1" in count.message
    assert "line 6: a quote inside" in quote.message
    assert "line 8: a quoted field is never closed" in unclosed.message


def test_fields_and_lines_may_straddle_buffers(write):
    long = "x" * 70000
    path = write(f'"{long}""\n",{long}\r\n' * 3)
    row = f'{long}"\n'.encode(), long.encode()
    assert outcomes(CsvDataset(path, ["", ""], buffer_size=1)) == [row] * 3
    lines = outcomes(tf.data.TextLineDataset(path, buffer_size=1))
    assert lines == path.read_bytes().splitlines()


def test_a_record_without_end_meets_a_limit(write, monkeypatch):
    monkeypatch.setenv("RILLFLOW_MAX_RECORD_BYTES", "50")
    path = write('a\n"' + "x" * 99 + "\nb\n")
    for dataset in (tf.data.TextLineDataset(path), CsvDataset(path, [""]).map(lambda x: x)):
        first, error = outcomes(dataset)
        assert first == b"a"
        assert "oversized record at 2" in error.message


def test_make_csv_dataset_can_ignore_bad_rows(write):
    path = write("a,b\n1,2\n3\n4,5\n")
    (batch,) = outcomes(make_csv_dataset(path, 9, num_epochs=1, shuffle=False, ignore_errors=True))
    assert batch["b"].tolist() == [2, 5]


@pytest.mark.parametrize("text", ["\ufeffa\r\n\r\nb\r\n", "a\n\nb", "a\r\rb\r"])
def test_text_as_people_save_it(text, write):
    assert outcomes(tf.data.TextLineDataset(write(text))) == [b"a", b"", b"b"]


def test_readers_go_on_with_the_next_file(write):
    text = "".join(f"{i}\n" for i in range(3000)).encode()
    paths = [write(gzip.compress(text)[:-900], "cut"), "missing", write(gzip.compress(b"z"), "ok")]
    *lines, cut, missing, last = outcomes(tf.data.TextLineDataset(paths, "GZIP"))
    assert lines and lines == text.split()[: len(lines)]
    assert isinstance(cut, tf.errors.DataLossError) and "cut" in cut.message
    assert isinstance(missing, tf.errors.NotFoundError)
    assert last == b"z"


def test_damaged_records(tmp_path):
    path = tmp_path / "records"
    tf.data.experimental.TFRecordWriter(path).write(Dataset.from_tensor_slices(list("abcd")))
    path.write_bytes(path.read_bytes().replace(b"b", b"B")[:-1])
    a, corrupted, c, truncated = outcomes(tf.data.TFRecordDataset(path))
    assert (a, c) == (b"a", b"c")
    assert f"corrupted record at 17 in {path}" in corrupted.message
    assert f"truncated record at 51 in {path}" in truncated.message
    assert outcomes(tf.data.TFRecordDataset([path, path]).ignore_errors()) == [a, c, a, c]


def test_a_partial_fixed_length_record_follows_the_whole_ones(write):
    *whole, error = outcomes(tf.data.FixedLengthRecordDataset(write("abcde"), 2))
    assert whole == [b"ab", b"cd"]
    assert "truncated record at 4" in error.message


@pytest.mark.parametrize("method", ["cache", "snapshot"])
def test_only_a_whole_pass_is_kept(method, tmp_path):
    calls = []

    def pipeline():
        note = tf.numpy_function(lambda x: (calls.append(x), x)[1], Tout=tf.int64)
        return getattr(Dataset.range(3).map(note), method)(tmp_path / "kept")

    assert outcomes(pipeline().take(1)) == [0]
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    assert outcomes(pipeline()) == outcomes(pipeline()) == [0, 1, 2]
    assert calls == [0, 0, 1, 2]


def test_a_failed_save_leaves_the_earlier_one(tmp_path):
    Dataset.range(2).save(tmp_path)
    with pytest.raises(tf.errors.InvalidArgumentError):
        Dataset.range(5).map(lambda x: 1 // (3 - x)).save(tmp_path)
    assert outcomes(Dataset.load(tmp_path, wait=True)) == [0, 1]


@pytest.mark.parametrize(
    "damage", [shutil.rmtree, lambda shard: next(shard.iterdir()).write_text("")]
)
def test_a_missing_or_emptied_shard_is_noticed(damage, tmp_path):
    Dataset.range(4).save(tmp_path, shard_func=lambda x: x % 2)
    damage(max(tmp_path.rglob("*.shard")))
    *whole, error = outcomes(Dataset.load(tmp_path))
    assert whole == [0, 2]
    assert isinstance(error, tf.errors.DataLossError)
    assert "holds 2 elements, but 4 were saved" in error.message


def test_a_snapshot_with_a_given_hash_is_shared_by_unequal_pipelines(tmp_path):
    spec = tf.TensorSpec([], tf.int64)
    shards = tf.data.DatasetSpec(tf.data.DatasetSpec(spec))
    attributes = {
        "reader_func": Traced(lambda shards: shards.flat_map(lambda x: x), shards).function,
        "shard_func": Traced(lambda x: 0 * x, spec).function,
        **dict.fromkeys(["reader_prefix", "writer_prefix"], str(tmp_path)),
        "hash_valid": True,
        "hash": 7,
    }
    for count in (2, 5):
        kept = build("SnapshotDatasetV2", spec, Dataset.range(count), "kept", [], [], **attributes)
        assert outcomes(kept) == [0, 1]
    assert (tmp_path / "kept").is_dir()


def test_loads_what_tensorflow_saved():
    dataset = Dataset.load(Path(__file__).parent / "testdata" / "saved_by_tensorflow")
    assert outcomes(dataset) == [(i, {"text": b"row"}) for i in range(3)]


def test_a_damaged_component_does_not_shift_later_elements(tmp_path):
    dataset = Dataset.range(3).map(lambda x: (x, x + 10)).cache(str(tmp_path / "cache"))
    assert outcomes(dataset) == [(0, 10), (1, 11), (2, 12)]
    contents = bytearray((tmp_path / "cache.records").read_bytes())
    contents[12] ^= 1  # The first byte after the first record's header.
    (tmp_path / "cache.records").write_bytes(contents)
    error, *rest = outcomes(dataset)
    assert isinstance(error, tf.errors.DataLossError)
    assert rest == [(1, 11), (2, 12)]
