import concurrent.futures
import os
import pathlib
import pickle
import threading
import uuid
import zipfile

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.files import staging
from tensorflow.python.testing.recorded import recorded_test

gfile = tf.io.gfile
test_recorded = recorded_test(__file__, "files")


@pytest.fixture(params=["", "file://", "ram://", "memory://"])
def root(request, tmp_path):
    is_local = request.param in ("", "file://")
    path = gfile.join(request.param + (str(tmp_path) if is_local else uuid.uuid4().hex), "a [1] 日")
    gfile.makedirs(path)
    return path


def write(path, contents="x"):
    tf.io.write_file(path, contents)


def read(path):
    return tf.io.read_file(path).numpy()


def test_files_can_be_written_appended_to_and_read(root):
    path = gfile.join(root, "é")
    for mode, text in (("w", "lost"), ("w", "one\n"), ("a", "twö")):
        with gfile.GFile(path, mode) as file:
            file.write(text)
    assert list(gfile.GFile(path)) == ["one\n", "twö"]
    assert gfile.GFile(path).read(7) == "one\ntwö"
    assert (gfile.stat(path).length, gfile.stat(root).is_directory) == (8, True)


def test_trees_can_be_listed_moved_and_removed(root):
    for name in ("d/e/[f]", "d/f", "d.txt"):
        write(gfile.join(root, name), name)
    gfile.rename(root + "/d", root + "/moved*")
    assert [(top[len(root) :], *rest) for top, *rest in gfile.walk(root)] == [
        ("", ["moved*"], ["d.txt"]),
        ("/moved*", ["e"], ["f"]),
        ("/moved*/e", [], ["[f]"]),
    ]
    gfile.copy(root + "/moved*/e/[f]", root + "/d.txt", overwrite=True)
    gfile.copy(root + "/d.txt", root + "/d.txt", overwrite=True)
    assert read(root + "/d.txt") == b"d/e/[f]"
    gfile.rmtree(root + "/moved*")
    assert gfile.listdir(root) == ["d.txt"]
    gfile.remove(root + "/d.txt")
    for use in (gfile.remove, gfile.rmtree, gfile.stat, gfile.listdir, read):
        with pytest.raises(tf.errors.NotFoundError, match=r"d\.txt"):
            use(root + "/d.txt")
    failures = []
    assert not list(gfile.walk(root + "/d.txt", onerror=failures.append))
    assert [type(failure) for failure in failures] == [tf.errors.NotFoundError]


def test_a_name_with_brackets_matches_itself_unless_the_pattern_finds_something(root):
    for name in ("x.a", "y.a", "z.b", "[x].a"):
        write(gfile.join(root, name))
    assert gfile.glob(root + "/?.a") == [root + "/x.a", root + "/y.a"]
    assert gfile.glob(root + "/[x].a") == [root + "/x.a"]
    assert gfile.glob(root + r"/\[x].a") == [root + "/[x].a"]


def test_libraries_can_use_a_gfile(root):
    path, array = root + "/f", np.arange(100_000)
    with gfile.GFile(path, "wb") as file:
        pickle.dump((b"\r\n", array), file, protocol=5)
    assert pickle.load(gfile.GFile(path, "rb"))[0] == b"\r\n"
    with gfile.GFile(path, "wb") as file:
        np.save(file, array)
    np.testing.assert_array_equal(np.load(gfile.GFile(path, "rb")), array)


def test_a_zip_file_can_be_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "z", "w") as archive:
        archive.writestr("name", "contents")
    assert zipfile.ZipFile(gfile.GFile(tmp_path / "z", "rb")).read("name") == b"contents"


def test_functions_read_and_write_on_any_thread(root):
    @tf.function
    def round_trip(path, contents):
        tf.io.write_file(path, contents)
        return tf.io.read_file(path)

    def run(number):
        return round_trip(tf.constant(f"{root}/{number}"), tf.constant(str(number))).numpy()

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(20))) == [b"%d" % n for n in range(20)]


def test_staged_files_replace_only_their_namesakes(root):
    for name in ("model", "parts/old", "extra", "stale/x"):
        write(gfile.join(root, name), "old")
    with pytest.raises(KeyError), staging.replacing(root, "save") as draft:
        write(draft + "/model", "half")
        raise KeyError
    assert read(root + "/model") == b"old"
    with staging.replacing(root, "save", obsolete=["stale", "parts"]) as draft:
        write(draft + "/model", "new")
        write(draft + "/parts/new")
    assert gfile.listdir(root) == ["extra", "model", "parts"]
    assert (read(root + "/model"), gfile.listdir(root + "/parts")) == (b"new", ["new"])


def test_copying_keeps_permissions_and_crosses_file_systems(tmp_path):
    write(tmp_path / "a", "secret")
    os.chmod(tmp_path / "a", 0o750)
    gfile.copy(tmp_path / "a", tmp_path / "b")
    assert os.stat(tmp_path / "b").st_mode & 0o777 == 0o750
    gfile.copy(tmp_path / "a", "ram://crossing")
    gfile.copy("ram://crossing", "memory://crossing")
    assert read("memory://crossing") == b"secret"
    with pytest.raises(tf.errors.UnimplementedError, match="another file system"):
        gfile.rename("ram://crossing", tmp_path / "c")


def test_removing_a_tree_follows_no_link(tmp_path):
    write(tmp_path / "kept/file")
    gfile.mkdir(tmp_path / "tree")
    os.symlink(tmp_path / "kept", tmp_path / "tree/link")
    gfile.rmtree(tmp_path / "tree")
    assert gfile.glob(tmp_path / "*" / "*") == [str(tmp_path / "kept/file")]


def test_names_need_not_be_utf8(tmp_path):
    write(os.fsencode(tmp_path) + b"/\xff")
    assert read(pathlib.Path(tmp_path, *gfile.listdir(tmp_path))) == b"x"
    with pytest.raises(tf.errors.InvalidArgumentError, match="null byte"):
        read(f"{tmp_path}/a\0b")


def test_a_pipe_is_read_to_its_end(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    writer = threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[b"x" * 100_000])
    writer.start()
    assert read(tmp_path / "pipe") == b"x" * 100_000
    writer.join()
