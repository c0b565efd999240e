import numpy as np
import pytest

import tensorflow as tf
from tensorflow.python.framework import raw
from tensorflow.python.ops.einsum_ops import contraction_order
from tensorflow.python.testing.op_table import Case, floats, ints, table_test


def row(equation, *shapes, dtype=np.float32):
    operands = [floats(*shape, low=-1, high=1, dtype=dtype) for shape in shapes]
    return Case(tf.einsum, np.einsum, equation, *operands, name=equation)


test_einsum = table_test(
    [
        row("ij->ji", (2, 3)),
        row("ij->ij", (2, 3)),
        row("ba", (2, 3)),
        row("ii", (3, 3)),
        row("iji->ij", (3, 2, 3)),
        row("i...j->...", (2, 3, 2, 2)),
        row("...ii->...i", (2, 3, 3)),
        row("i->...i", (3,)),
        row(",", (), ()),
        row("i,i", (4,), (4,)),
        row("i, j -> ji", (2,), (3,)),
        row("bA,Ac", (2, 3), (3, 4)),
        row("ji,kj->ki", (3, 2), (4, 3)),
        row("ij,ij->ij", (2, 3), (2, 3)),
        row("bqhd,bkhd->bhqk", (2, 3, 2, 2), (2, 2, 2, 2)),
        row("abc,cde->abde", (2, 1, 3), (3, 2, 2)),
        row("abc,cb->a", (2, 2, 3), (3, 2)),
        row("iij,jkl->ki", (2, 2, 3), (3, 2, 2)),
        row("...a,ab->...b", (2, 2, 3), (3, 2)),
        row("...ij,...jk->...ik", (2, 1, 2, 3), (3, 3, 2)),
        row("a...b,b...c->c...", (2, 1, 3), (3, 2, 2, 2)),
        row("...,...", (2, 1), (3,)),
        row("...i,...i->", (3,), (3,)),
        row("ij,jk->ik", (2, 0), (0, 3)),
        row("ij,jk->ik", (0, 2), (2, 3)),
        row("bij,bkj->bik", (2, 2, 3), (2, 2, 3), dtype=np.complex64),
        row("ij,kj->k", (2, 3), (2, 3), dtype=np.float16),
        row("ij,jk,kl->il", (2, 3), (3, 4), (4, 1)),
        row("...i,ij,...j", (2, 3), (3, 2), (2, 2)),
        row("ab,bc,cd,de,ef,fg,ga", *[(2, 2)] * 7),
        Case(tf.einsum, np.einsum, "ij,kjl->ki", ints(2, 3), ints(4, 3, 2), name="integers"),
        Case(lambda x: raw.Einsum([x], "i->ii"), np.diag, floats(3), name="writes-diagonal"),
    ]
)


def test_small_intermediates_come_first():
    shapes = ((100, 100), (100, 100), (100,))
    assert contraction_order("ij,jk,k", shapes) == [(1, 2, "jk,k->j"), (0, 1, "ij,j->i")]


@pytest.mark.parametrize(
    ("equation", "shapes", "error", "message"),
    [
        ("ij,jk", [(2, 1), (3, 3)], tf.errors.InvalidArgumentError, "j has size 1 and also size 3"),
        ("ii", [(2, 3)], tf.errors.InvalidArgumentError, "subscript i"),
        ("ijk", [(2, 3)], tf.errors.InvalidArgumentError, "does not fit"),
        ("...i->i", [(2, 3)], tf.errors.InvalidArgumentError, "ellipsis"),
        ("ij,jk,kl", [(2,), (3, 3), (2, 2)], tf.errors.InvalidArgumentError, "Einsum"),
        ("ij->q", [(2, 3)], ValueError, "in no input"),
        ("ij->ii", [(2, 3)], ValueError, "repeats"),
        ("ij,jk", [(2, 3)], ValueError, "needs 2 inputs"),
        ("i1", [(2, 3)], ValueError, "letters"),
        ("......", [(2, 3)], ValueError, "letters"),
    ],
)
def test_bad_equations(equation, shapes, error, message):
    with pytest.raises(error, match=message):
        tf.einsum(equation, *map(tf.ones, shapes))


@pytest.mark.parametrize("equation", ["", "i", "i.->i", "i,i->i", "i->j", "i->i->i", "é->"])
def test_the_op_checks_its_equation(equation):
    with pytest.raises(tf.errors.InvalidArgumentError, match="Einsum"):
        raw.Einsum([tf.ones(2)], equation)


def test_unknown_keyword():
    with pytest.raises(TypeError, match="order"):
        tf.einsum("i", [1.0], order="C")
