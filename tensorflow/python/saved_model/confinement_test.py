"""A loaded model reads its own folder, and does no other I/O."""

import pytest

import tensorflow as tf
from tensorflow.python.saved_model.folder import read_saved_model

PATH = tf.TensorSpec([], tf.string)
TRUSTING = tf.saved_model.LoadOptions(allow_io=True)


def denied(what):
    return pytest.raises(tf.errors.PermissionDeniedError, match=rf"(?s){what}.*allow_io=True")


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "model_notes.txt").write_text("private")
    return str(tmp_path / "model_notes.txt")


@pytest.fixture
def saved(tmp_path):
    def save(function=None, **children):
        module = tf.Module()
        for name, child in children.items():
            setattr(module, name, child)
        module.f = function and tf.function(function, input_signature=[PATH])
        tf.saved_model.save(module, tmp_path / "model")
        return tmp_path / "model"

    return save


def edit(folder, change):
    model = read_saved_model(folder)
    change(model.meta_graphs[0])
    (folder / "saved_model.pb").write_bytes(model.SerializeToString())


def first(dataset):
    return dataset.take(1).get_single_element()


def in_a_loop(path):
    for _ in tf.range(1):
        path = tf.io.read_file(path) if path != "" else path
    return path


READERS = {
    "ReadFile": tf.io.read_file,
    "ReadFile nested": lambda path: tf.function(in_a_loop)(path),
    "ReadFile mapped": lambda p: first(tf.data.Dataset.from_tensors(p).map(tf.io.read_file, 2)),
    "ReadFile vectorized": lambda path: tf.vectorized_map(tf.io.read_file, path[None])[0],
    "TextLineDataset": lambda path: first(tf.data.TextLineDataset(path).prefetch(1)),
    "FixedLengthRecordDataset": lambda path: first(tf.data.FixedLengthRecordDataset(path, 7)),
    "MatchingFiles": lambda path: tf.io.read_file(tf.io.matching_files(path)[0]),
}


@pytest.mark.parametrize("name", READERS)
def test_reading(name, saved, outside):
    folder = saved(READERS[name])
    loaded = tf.saved_model.load(folder)
    (folder / "own.txt").write_text("its own")
    (folder / "link").symlink_to(outside)
    assert loaded.f(str(folder / "own.txt")) == b"its own"
    for path in (outside, f"{folder}/assets/../../model_notes.txt", f"{folder}/link"):
        with denied(name.split()[0]):
            loaded.f(path)
    assert tf.saved_model.load(folder, options=TRUSTING).f(outside) == b"private"


@pytest.mark.parametrize("name", ["WriteFile", "PrintV2", "SaveV2", "CacheDataset"])
def test_writing_even_to_its_own_folder(name, saved, tmp_path):
    target = str(tmp_path / "model" / "new")
    writers = {
        "WriteFile": lambda path: tf.io.write_file(path, "x"),
        "PrintV2": lambda path: tf.print(path, output_stream=f"file://{target}"),
        "SaveV2": lambda p: tf.raw_ops.SaveV2(
            prefix=p, tensor_names=["x"], shape_and_slices=[""], tensors=[1]
        ),
        "CacheDataset": lambda path: first(tf.data.Dataset.range(1).cache(path)),
    }
    folder = saved(writers[name])
    with denied(name):
        tf.saved_model.load(folder).f(target)
    assert not list(folder.glob("*new*"))


def test_python_is_denied_and_the_terminal_is_not(saved, capfd):
    with denied("EagerPyFunc.*call Python"):
        tf.saved_model.load(saved(lambda path: tf.py_function(len, [path], tf.int32))).f("")
    tf.saved_model.load(saved(lambda path: tf.print(path))).f("hello")
    assert capfd.readouterr().err == "hello\n"


def test_it_holds_in_the_users_function_and_gradient_and_after_saving_again(saved, outside):
    v = tf.Variable(1.0)

    def size(path):
        return tf.cast(tf.strings.length(tf.io.read_file(path)), tf.float32)

    def in_gradient(path):
        return tf.custom_gradient(lambda x: (x, lambda g: g * size(path)))(v * 1)

    def slope(model):
        with tf.GradientTape() as tape:
            y = model.f(outside)
        return tape.gradient(y, model.v)

    for function in (lambda path: v * size(path), in_gradient):
        loaded = tf.saved_model.load(saved(function, v=v))
        again = tf.saved_model.load(saved(loaded.f.__call__, v=loaded.v))
        for differentiate in (slope, tf.function(slope)):
            for model in (loaded, again):
                with denied("ReadFile"):
                    differentiate(model)
    assert tf.function(lambda: (loaded.f(outside), tf.io.read_file(outside)))()[1] == b"private"


def test_it_holds_in_the_users_dataset(saved, outside):
    loaded = tf.saved_model.load(saved(tf.io.read_file))
    with denied("ReadFile"):
        list(tf.data.Dataset.from_tensors(outside).map(loaded.f).prefetch(1))


def test_a_sampler_is_denied_only_its_file(saved, outside):
    def sampler(**source):
        return lambda _: tf.random.fixed_unigram_candidate_sampler([[0]], 1, 1, True, 1, **source)[
            0
        ]

    assert tf.saved_model.load(saved(sampler(unigrams=[1.0]))).f("") == 0
    with denied("FixedUnigramCandidateSampler"):
        tf.saved_model.load(saved(sampler(vocab_file=outside))).f("")


def test_the_environment_can_allow_it(saved, outside, monkeypatch):
    monkeypatch.setenv("RILLFLOW_ALLOW_MODEL_IO", "1")
    assert tf.saved_model.load(saved(tf.io.read_file)).f(outside) == b"private"


def test_initializers(saved, outside):
    class Reader(tf.saved_model.experimental.TrackableResource):
        def _create_resource(self):
            return tf.raw_ops.VarHandleOp(dtype=tf.string, shape=[])

        def _initialize(self):
            text = tf.io.read_file(outside)
            tf.raw_ops.AssignVariableOp(resource=self.resource_handle, value=text)

    with denied("ReadFile"):
        tf.saved_model.load(saved(reader=Reader()))


@pytest.mark.parametrize("name", ["../../model_notes.txt", "link", None])
def test_an_asset_that_leaves_the_folder(name, saved, outside):
    folder = saved(notes=tf.saved_model.Asset(outside))
    (folder / "assets" / "link").symlink_to(outside)
    edit(folder, lambda graph: setattr(graph.asset_file_def[0], "filename", name or outside))
    with denied("asset"):
        tf.saved_model.load(folder)
    assert tf.io.read_file(tf.saved_model.load(folder, options=TRUSTING).notes) == b"private"


def test_each_load_has_its_own_tables(saved):
    table = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, 0)

    def count(word):
        table.insert(word, table.lookup(word) + 1)
        return table.lookup(word)

    folder = saved(count, table=table)
    one, other = tf.saved_model.load(folder), tf.saved_model.load(folder)
    assert [one.f("a"), one.f("a"), other.f("a"), table.size()] == [1, 2, 1, 0]


def test_unknown_ops_are_listed_once_they_are_needed(saved):
    def rename(graph):
        for node in (n for f in graph.graph_def.library.function for n in f.node_def):
            node.op = {"StringLower": "Whisper", "StringUpper": "Shout"}.get(node.op, node.op)

    length = tf.function(tf.strings.length, input_signature=[PATH])
    folder = saved(lambda text: tf.strings.lower(tf.strings.upper(text)), length=length)
    edit(folder, rename)
    loaded = tf.saved_model.load(folder)
    assert loaded.length("abc") == 3
    with pytest.raises(tf.errors.NotFoundError, match="Shout, Whisper"):
        loaded.f("abc")
