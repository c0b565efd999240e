"""Linear algebra."""

import importlib as _importlib
import typing as _typing

from tensorflow.python.linalg.factorizations import cholesky as cholesky
from tensorflow.python.linalg.factorizations import cholesky_solve as cholesky_solve
from tensorflow.python.linalg.factorizations import det as det
from tensorflow.python.linalg.factorizations import inv as inv
from tensorflow.python.linalg.factorizations import logdet as logdet
from tensorflow.python.linalg.factorizations import lu as lu
from tensorflow.python.linalg.factorizations import lu_matrix_inverse as lu_matrix_inverse
from tensorflow.python.linalg.factorizations import lu_reconstruct as lu_reconstruct
from tensorflow.python.linalg.factorizations import lu_solve as lu_solve
from tensorflow.python.linalg.factorizations import qr as qr
from tensorflow.python.linalg.factorizations import slogdet as slogdet
from tensorflow.python.linalg.matrix_functions import expm as expm
from tensorflow.python.linalg.matrix_functions import logm as logm
from tensorflow.python.linalg.matrix_functions import sqrtm as sqrtm
from tensorflow.python.linalg.solvers import banded_triangular_solve as banded_triangular_solve
from tensorflow.python.linalg.solvers import lstsq as lstsq
from tensorflow.python.linalg.solvers import triangular_solve as triangular_solve
from tensorflow.python.linalg.solvers import tridiagonal_matmul as tridiagonal_matmul
from tensorflow.python.linalg.solvers import tridiagonal_solve as tridiagonal_solve
from tensorflow.python.linalg.spectra import eig as eig
from tensorflow.python.linalg.spectra import eigh as eigh
from tensorflow.python.linalg.spectra import eigh_tridiagonal as eigh_tridiagonal
from tensorflow.python.linalg.spectra import eigvals as eigvals
from tensorflow.python.linalg.spectra import eigvalsh as eigvalsh
from tensorflow.python.linalg.spectra import matrix_rank as matrix_rank
from tensorflow.python.linalg.spectra import pinv as pinv
from tensorflow.python.linalg.spectra import svd as svd
from tensorflow.python.ops.clip_ops import global_norm as global_norm
from tensorflow.python.ops.einsum_ops import einsum as einsum
from tensorflow.python.ops.matmul_ops import cross as cross
from tensorflow.python.ops.matmul_ops import matmul as matmul
from tensorflow.python.ops.matmul_ops import matvec as matvec
from tensorflow.python.ops.matmul_ops import solve as solve
from tensorflow.python.ops.matrix_ops import adjoint as adjoint
from tensorflow.python.ops.matrix_ops import band_part as band_part
from tensorflow.python.ops.matrix_ops import diag as diag
from tensorflow.python.ops.matrix_ops import diag_part as diag_part
from tensorflow.python.ops.matrix_ops import eye as eye
from tensorflow.python.ops.matrix_ops import matrix_transpose as matrix_transpose
from tensorflow.python.ops.matrix_ops import set_diag as set_diag
from tensorflow.python.ops.matrix_ops import tensor_diag as tensor_diag
from tensorflow.python.ops.matrix_ops import tensor_diag_part as tensor_diag_part
from tensorflow.python.ops.matrix_ops import trace as trace
from tensorflow.python.ops.norm_ops import norm as norm
from tensorflow.python.ops.norm_ops import normalize as normalize
from tensorflow.python.ops.statistics_ops import l2_normalize as l2_normalize
from tensorflow.python.ops.tensordot_ops import tensordot as tensordot

if _typing.TYPE_CHECKING:
    from tensorflow.python.linear_operators.classes import *  # noqa: F403

_OPERATORS = "tensorflow.python.linear_operators.classes"


def __getattr__(name: str) -> _typing.Any:
    """Imports the linear operators on first use, since most programs want only the functions."""
    if name == "experimental":
        return _importlib.import_module(f"{__name__}.{name}")
    if name.startswith("LinearOperator"):
        return getattr(_importlib.import_module(_OPERATORS), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *dir(_importlib.import_module(_OPERATORS)), "experimental"})
