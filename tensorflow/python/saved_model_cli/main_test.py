import json
import pathlib
import re

import numpy as np
import pytest

import tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow.python.saved_model_cli.main import main

HERE = pathlib.Path(__file__).parent
MODELS = (HERE.parent / "older_models/testdata/expected.json").resolve().parent
# What upstream's program prints for each command line, with its sets sorted.
TRANSCRIPTS = json.loads((HERE / "testdata/transcripts.json").read_text())
EXPECTED = json.loads((MODELS / "expected.json").read_text())


def shortened(text):
    """Leaves out the last digits of fractions, and the spaces that pad them."""
    return re.sub(r"(\.\d{4})\d* *", r"\1", text)


def run(folder, key, *flags):
    return main(["run", f"--dir={folder}", "--tag_set=serve", f"--signature_def={key}", *flags])


@pytest.mark.parametrize("line", TRANSCRIPTS)
def test_the_output_is_upstreams(line, capsys, monkeypatch):
    monkeypatch.chdir(MODELS)
    assert main(line.split()) == 0
    printed = re.sub(r"  Ops that .*\n", "", capsys.readouterr().out)
    assert shortened(printed) == shortened(TRANSCRIPTS[line])


def test_run_reads_and_writes_arrays(tmp_path, capsys):
    np.save(tmp_path / "x.npy", EXPECTED["inputs"])
    np.savez(tmp_path / "all.npz", word=[b"c", b"a", b"unknown"], other=[1])
    flags = f"--inputs=x={tmp_path}/x.npy;word={tmp_path}/all.npz[word]", f"--outdir={tmp_path}/out"
    assert run(MODELS / "references", "predict", *flags) == 0
    np.testing.assert_allclose(np.load(tmp_path / "out/y.npy"), EXPECTED["references"], atol=1e-5)
    assert run(MODELS / "references", "predict", *flags) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert run(MODELS / "references", "predict", *flags, "--overwrite") == 0


@pytest.mark.parametrize(
    ("key", "flag", "message"),
    [
        ("absent", "--input_exprs=times=1", "no signature 'absent'"),
        ("count", "--input_exprs=other=1", "takes the inputs ['times']"),
        ("count", "--input_exprs=times=len('a')", "not a Python literal"),
        ("count", "--inputs=times=absent.npy", "absent.npy"),
        ("serving_default", "--input_examples=inputs=[1]", "dictionary of lists"),
    ],
)
def test_mistakes_are_explained(key, flag, message, capsys):
    assert run(MODELS / "resources", key, flag) == 1
    assert message in capsys.readouterr().err


def test_a_model_that_reads_files(tmp_path, capsys):
    module = tf.Module()
    module.end = tf.Variable("!")
    module.read = tf.function(
        lambda path: tf.io.read_file(path) + module.end, [tf.TensorSpec([], tf.string)]
    )
    folder, flag = tmp_path / "model", f"--input_exprs=path='{tmp_path}/text'"
    tf.saved_model.save(module, folder)
    tf.io.write_file(tmp_path / "text", "private")
    assert run(folder, "serving_default", flag) == 1
    assert run(folder, "serving_default", flag, "--allow_io") == 0
    printed = capsys.readouterr()
    assert "PermissionDeniedError" in printed.err and printed.out.count("private!") == 1

    model = SavedModel.FromString((folder / "saved_model.pb").read_bytes())
    model.meta_graphs[0].graph_def.library.function[0].node_def.add(name="new", op="Unheard")
    (folder / "saved_model.pb").write_bytes(model.SerializeToString())
    assert main(["scan", "--dir", str(folder)]) == 0
    denied, missing, does_io = capsys.readouterr().out.splitlines()
    assert denied.endswith("denylisted ops: {'ReadFile'}") and missing.endswith(": Unheard")
    assert "ReadFile, RestoreV2, SaveV2" in does_io
