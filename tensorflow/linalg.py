"""Linear algebra."""

from tensorflow.python.ops.clip_ops import global_norm as global_norm
from tensorflow.python.ops.einsum_ops import einsum as einsum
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
from tensorflow.python.ops.matrix_ops import trace as trace
from tensorflow.python.ops.norm_ops import norm as norm
from tensorflow.python.ops.norm_ops import normalize as normalize
from tensorflow.python.ops.statistics_ops import l2_normalize as l2_normalize
from tensorflow.python.ops.tensordot_ops import tensordot as tensordot
