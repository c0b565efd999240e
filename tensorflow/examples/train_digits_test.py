import numpy as np
import pytest

from tensorflow.examples import train_digits

RANDOM = np.random.default_rng(0)
LABELS = np.arange(60) % 3
# Each class lights up a row of its own.
IMAGES = (RANDOM.integers(0, 50, (60, 6, 6)) + 200 * np.eye(6)[LABELS, :, None]).astype(np.uint8)
WITH_NAN = np.where(IMAGES[0, 0, 0] == IMAGES, np.nan, IMAGES)
KERAS = {
    "x_train": IMAGES[:45],
    "y_train": LABELS[:45],
    "x_test": IMAGES[45:],
    "y_test": LABELS[45:],
}


@pytest.fixture
def save(tmp_path):
    def save(arrays):
        np.savez(tmp_path / "data.npz", **arrays)
        return str(tmp_path / "data.npz")

    return save


def load(path):
    return train_digits.load(path, np.random.default_rng(0))


def failure(path):
    with pytest.raises(SystemExit) as caught:
        train_digits.main(["--data", str(path)])
    assert "\n" not in caught.value.code
    assert str(path) in caught.value.code
    return caught.value.code


def last_accuracy(capsys):
    label, figure = capsys.readouterr().out.splitlines()[-1].split(": ")
    assert label == "Held-out accuracy"
    return float(figure)


@pytest.mark.parametrize(
    "arrays",
    [
        {"images": IMAGES, "labels": LABELS},
        {"X": IMAGES.reshape(60, 36), "Y": LABELS[:, None]},
        {"data": IMAGES[..., None] / 255, "target": LABELS.astype(np.float32)},
        {"x_train": IMAGES[:, None], "y_train": np.eye(3)[LABELS]},
        {"trainImages": IMAGES, "train-labels": LABELS * 10 - 5, "notes": np.array([None])},
        {"arr_0": IMAGES, "arr_1": np.array(["ant", "bee", "cat"])[LABELS]},
    ],
)
def test_usual_layouts_are_split_by_class(save, arrays):
    training, test = load(save(arrays))
    assert training.images.shape == (48, 6, 6, 1)
    assert training.images.dtype == np.float32
    np.testing.assert_allclose([training.images.mean(), training.images.std()], [0, 1], atol=1e-5)
    np.testing.assert_array_equal(np.bincount(test.labels), [4, 4, 4])
    for images, labels in (training, test):
        np.testing.assert_array_equal(images.sum(axis=(2, 3)).argmax(axis=1), labels)


def test_a_given_split_is_kept(save):
    training, test = load(save(KERAS))
    np.testing.assert_array_equal(training.labels, LABELS[:45])
    expected = (IMAGES[45:] - IMAGES[:45].mean()) / IMAGES[:45].std()
    np.testing.assert_allclose(test.images[..., 0], expected, atol=1e-5)


def test_paths_are_relative_to_where_bazel_was_run(save, tmp_path, monkeypatch):
    save(KERAS)
    monkeypatch.setenv("BUILD_WORKING_DIRECTORY", str(tmp_path))
    assert len(load("data.npz")[1].labels) == 15


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"a": IMAGES, "b": LABELS}, "among the arrays ['a', 'b']"),
        ({f"arr_{i}": array for i, array in enumerate(KERAS.values())}, "cannot tell images"),
        ({"x": IMAGES}, "no labels"),
        ({"x": IMAGES, "images": IMAGES, "y": LABELS}, "cannot tell which"),
        ({"x_test": IMAGES, "y_test": LABELS}, "no training examples"),
        ({"x": IMAGES, "y": LABELS[1:]}, "60 images but y has 59 labels"),
        ({"x": WITH_NAN, "y": LABELS}, "x holds NaN"),
        ({"x": IMAGES, "y": WITH_NAN[:, 0, 0]}, "y holds NaN"),
        ({"x": IMAGES[:0], "y": LABELS[:0]}, "x is empty"),
        ({"x": IMAGES.reshape(60, 36)[:, 1:], "y": LABELS}, "not a square"),
        ({"x": LABELS, "y": IMAGES}, "2 to 4 axes"),
        ({"x": IMAGES.astype(str), "y": LABELS}, "real numbers"),
        ({"x": IMAGES, "y": LABELS + 0.5}, "fractions"),
        ({"x": IMAGES, "y": np.ones((60, 3))}, "not one-hot"),
        ({"x": IMAGES, "y": LABELS * 0}, "two classes"),
        ({"x": IMAGES[:4], "y": LABELS[:4]}, "too few"),
        ({"x": IMAGES, "y": LABELS.astype(object)}, "cannot read y"),
        (KERAS | {"x_test": IMAGES[45:, 1:]}, "but the test images"),
        (KERAS | {"y_test": LABELS[45:] + 1}, "label 3 never occurs"),
    ],
)
def test_bad_contents_are_named_in_one_line(save, arrays, cause):
    assert cause in failure(save(arrays))


def test_bad_files_are_named_in_one_line(save, tmp_path):
    assert "No such file" in failure(tmp_path / "missing.npz")
    assert "directory" in failure(tmp_path)
    np.save(tmp_path / "one.npy", IMAGES)
    assert "not an .npz" in failure(tmp_path / "one.npy")
    with open(save(KERAS), "r+b") as file:
        file.seek(500)
        file.write(bytes(100))
    assert "cannot read x_train" in failure(tmp_path / "data.npz")


def test_learns_a_file_of_odd_colour_images(save, capsys):
    images = np.stack([IMAGES[:, :5].repeat(2, axis=2)] * 3, axis=-1)
    train_digits.main(["--data", save({"x": images, "y": LABELS})])
    assert last_accuracy(capsys) == 1


def test_learns_the_digits(capsys):
    train_digits.main(["--epochs", "4"])
    assert last_accuracy(capsys) > 0.95
