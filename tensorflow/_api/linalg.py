"""Top-level names for linear algebra."""

from tensorflow.python.linalg.matrix_functions import sqrtm as matrix_square_root  # noqa: F401
from tensorflow.python.linalg.spectra import eig as eig
from tensorflow.python.linalg.spectra import eigvals as eigvals
from tensorflow.python.ops.einsum_ops import einsum as einsum
from tensorflow.python.ops.matmul_ops import matmul as matmul
from tensorflow.python.ops.matrix_ops import eye as eye
from tensorflow.python.ops.norm_ops import norm as norm
from tensorflow.python.ops.tensordot_ops import tensordot as tensordot
