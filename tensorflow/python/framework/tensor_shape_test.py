import pickle

import numpy as np
import pytest

import tensorflow as tf

Shape = tf.TensorShape


@pytest.mark.parametrize(
    ("dims", "text", "representation", "elements"),
    [
        (None, "<unknown>", "TensorShape(None)", None),
        ([], "()", "TensorShape([])", 1),
        (3, "(3,)", "TensorShape([3])", 3),
        ((2, None), "(2, None)", "TensorShape([2, None])", None),
        (np.array([2, 5]), "(2, 5)", "TensorShape([2, 5])", 10),
    ],
)
def test_construction(dims, text, representation, elements):
    shape = Shape(dims)
    assert (str(shape), repr(shape), shape.num_elements()) == (text, representation, elements)
    assert bool(shape) == (dims is not None)
    assert (
        pickle.loads(pickle.dumps(shape)) == Shape(shape.dims) == Shape(shape.as_proto()) == shape
    )


@pytest.mark.parametrize(
    ("dims", "error"), [([-1], ValueError), ([1.0], TypeError), ("ab", TypeError), (1.5, TypeError)]
)
def test_bad_sizes(dims, error):
    with pytest.raises(error, match="Dimension"):
        Shape(dims)
    assert Shape([1]) != dims


def test_acts_as_a_tuple():
    shape = Shape([2, None, 4])
    assert (len(shape), shape[-1], shape[::2], list(shape)) == (3, 4, (2, 4), [2, None, 4])
    assert ((1,) + shape + [5]).as_list() == [1, 2, None, 4, 5]
    assert hash(shape) == hash((2, None, 4))


def test_unknown_rank():
    unknown = Shape(None)
    assert (unknown[0], unknown[1:].rank, unknown[1:3].as_list()) == (None, None, [None, None])
    assert (unknown + [1]).rank is None
    assert unknown.with_rank(2).as_list() == [None, None]
    for function in (len, list, Shape.as_list, Shape.assert_is_fully_defined):
        with pytest.raises(ValueError, match="unknown"):
            function(unknown)


@pytest.mark.parametrize(
    ("a", "b", "merged", "relaxed"),
    [
        ([2, None], [None, 3], [2, 3], [None, None]),
        ([2, 3], None, [2, 3], None),
        ([2, 3], [2, 4], ValueError, [2, None]),
        ([2], [2, 1], ValueError, None),
    ],
)
def test_merging_and_relaxing(a, b, merged, relaxed):
    for first, second in ((Shape(a), Shape(b)), (Shape(b), Shape(a))):
        assert first.is_compatible_with(second) == (merged is not ValueError)
        assert first.most_specific_common_supertype([second]) == relaxed
        assert first.is_subtype_of(Shape(relaxed))
        assert Shape(relaxed).is_subtype_of(first) == (first == relaxed)
        if merged is ValueError:
            with pytest.raises(ValueError, match="not compatible"):
                first.merge_with(second)
        else:
            assert first.merge_with(second) == merged


@pytest.mark.parametrize(
    ("method", "good", "bad"),
    [
        ("with_rank", 2, 3),
        ("with_rank_at_least", 2, 3),
        ("with_rank_at_most", 2, 1),
        ("assert_same_rank", [7, 7], [7]),
    ],
)
def test_rank_checks(method, good, bad):
    getattr(Shape([1, 2]), method)(good)
    getattr(Shape(None), method)(bad)
    with pytest.raises(ValueError, match="rank"):
        getattr(Shape([1, 2]), method)(bad)


def test_dimensions():
    six, unknown = Shape([6, None]).dims
    assert [(six + 1).value, (10 - six).value, (six // 4).value, (2 * six).value] == [7, 4, 1, 12]
    assert ((six * unknown).value, six < unknown, six == unknown, six > 5) == (None,) * 3 + (True,)
    assert unknown.merge_with(six).value == tf.compat.dimension_value(six) == int(six) == 6
    assert tf.compat.dimension_at_index(Shape(None), 3).value is None
