"""A save that fails leaves a model that loads, and a damaged one is reported."""

import os
import resource
import signal
import sys

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.saved_model import fingerprints


def save(folder, number, size=1):
    """Every file of the model tells which one it is."""
    (folder.parent / "number.txt").write_text(str(number))
    module = tf.Module()
    module.v = tf.Variable(np.full(size, number))
    module.asset = tf.saved_model.Asset(folder.parent / "number.txt")
    module.f = tf.function(lambda: tf.constant(number), input_signature=[])
    tf.saved_model.save(module, folder)


def load(folder):
    loaded = tf.saved_model.load(folder)
    (number,) = {int(loaded.v[0]), int(loaded.f()), int(tf.io.read_file(loaded.asset).numpy())}
    return number


@pytest.fixture
def folder(tmp_path):
    save(tmp_path / "model", 1)
    return tmp_path / "model"


def in_a_child(work):
    if (child := os.fork()) == 0:
        try:
            work()
        except BaseException:
            os._exit(1)
        os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def test_killed_before_the_new_files_are_complete(folder, monkeypatch):
    def die(*arguments):
        os.kill(os.getpid(), signal.SIGKILL)

    with monkeypatch.context() as patch:
        patch.setattr(fingerprints, "serialized_fingerprint", die)
        assert in_a_child(lambda: save(folder, 2)) == -signal.SIGKILL
    assert load(folder) == 1
    save(folder, 3)
    assert load(folder) == 3
    assert not list(folder.glob(".*"))


@pytest.mark.parametrize("moved", range(5))
def test_killed_while_they_move_into_place(folder, moved):
    staged = folder / ".saved_model.staged"
    save(folder.parent / "new", 2)
    (folder.parent / "new").rename(staged)
    (staged / ".complete").write_text("")
    for name in ["assets", "variables", "fingerprint.pb", "saved_model.pb"][:moved]:
        tf.io.gfile.rmtree(folder / name)
        (staged / name).rename(folder / name)
    assert load(folder) == 2


@pytest.mark.parametrize(("room", "size"), [(100, 1), (2000, 1), (50_000, 100_000)])
def test_a_write_that_runs_out_of_room(folder, room, size):
    def save_with_little_room():
        sys.dont_write_bytecode = True  # Python would keep a truncated file.
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        with pytest.raises(tf.errors.OpError):
            save(folder, 2, size)

    assert in_a_child(save_with_little_room) == 0
    assert load(folder) == 1
    assert not list(folder.glob(".*"))


def test_other_files_in_the_folder_stay(folder):
    (folder / "keras_metadata.pb").write_text("kept")
    save(folder, 2)
    assert (load(folder), (folder / "keras_metadata.pb").read_text()) == (2, "kept")


@pytest.mark.parametrize("name", ["assets", "debug", "variables"])
def test_other_files_in_its_own_folders_stay(folder, name):
    options = tf.saved_model.SaveOptions(save_debug_info=True)
    tf.saved_model.save(tf.saved_model.load(folder), folder, options=options)
    (folder / name / "mine").mkdir()
    (folder / name / "mine" / "notes.txt").write_text("kept")
    (folder / name / "link").symlink_to("mine/notes.txt")
    for save_again in (lambda: tf.saved_model.save(tf.Module(), folder), lambda: save(folder, 2)):
        save_again()
        assert (folder / name / "link").is_symlink()
        assert (folder / name / "link").read_text() == "kept"
    assert load(folder) == 2
    assert not (folder / "debug" / "saved_model_debug_info.pb").exists()


def test_a_file_in_place_of_one_of_its_folders_is_not_replaced(tmp_path):
    (tmp_path / "variables").write_text("kept")
    with pytest.raises(tf.errors.FailedPreconditionError, match="variables is a file"):
        tf.saved_model.save(tf.Module(), tmp_path)
    assert (tmp_path / "variables").read_text() == "kept"


@pytest.mark.parametrize("kept", [0, 0.5])
@pytest.mark.parametrize(
    "name",
    ["saved_model.pb", "variables/variables.index", "variables/variables.data-00000-of-00001"],
)
def test_a_truncated_file(folder, name, kept):
    os.truncate(folder / name, int((folder / name).stat().st_size * kept))
    with pytest.raises(tf.errors.DataLossError, match=name):
        tf.saved_model.load(folder)


def test_no_model(tmp_path):
    with pytest.raises(OSError, match="does not exist"):
        tf.saved_model.load(tmp_path / "absent")


def test_an_altered_graph_that_still_parses_is_reported(folder, monkeypatch):
    warnings = []
    monkeypatch.setattr(tf.get_logger(), "warning", lambda _, path, *rest: warnings.append(path))
    load(folder)
    assert not warnings
    path = folder / "saved_model.pb"
    path.write_bytes(path.read_bytes().replace(b"serve", b"swerv"))
    load(folder)
    assert warnings == [str(path)]
    (folder / "fingerprint.pb").unlink()
    load(folder)
    assert len(warnings) == 1


@pytest.mark.parametrize("way", ["removing", "replacing", "a link"])
def test_a_forged_save_touches_nothing_else(folder, way):
    staged, notes = folder / ".saved_model.staged", folder / "notes.txt"
    notes.write_text("mine")
    staged.symlink_to("..") if way == "a link" else staged.mkdir()
    (staged / ".complete").write_text("notes.txt/" if way == "removing" else "")
    if way == "replacing":
        (staged / "notes.txt").write_text("theirs")
    with pytest.raises(tf.errors.DataLossError, match="saved_model.staged"):
        load(folder)
    assert notes.read_text() == "mine" and (folder.parent / "number.txt").exists()
