import json

from tensorflow.examples import classify_images, classify_text, export_and_serve


def test_images():
    _, accuracy = classify_images.train(epochs=3)
    assert accuracy > 0.85


def test_text_depends_on_negation():
    sentences = ["The hotel was great!", "The hotel was not great.", "It was not bad", "It was bad"]
    praise = classify_text.judge(classify_text.train(), sentences)
    assert [each > 0.5 for each in praise] == [True, False, True, False]


def test_export_and_serve(tmp_path):
    export_and_serve.export(str(tmp_path))
    requests = ["[[5.1, 3.5, 1.4, 0.2], [7.7, 3.0, 6.1, 2.3]]", "[[1, 2]]", "nonsense"]
    good, *bad = map(json.loads, export_and_serve.serve(str(tmp_path), requests))
    assert good == {"species": ["setosa", "virginica"]}
    assert [list(answer) for answer in bad] == [["error"]] * 2
