"""The operator classes of `tf.linalg`, which it imports on first use."""

from tensorflow.python.linear_operators.base import LinearOperator as LinearOperator
from tensorflow.python.linear_operators.blocks import (
    LinearOperatorBlockDiag as LinearOperatorBlockDiag,
)
from tensorflow.python.linear_operators.blocks import (
    LinearOperatorBlockLowerTriangular as LinearOperatorBlockLowerTriangular,
)
from tensorflow.python.linear_operators.derived import (
    LinearOperatorAdjoint as LinearOperatorAdjoint,
)
from tensorflow.python.linear_operators.derived import (
    LinearOperatorInversion as LinearOperatorInversion,
)
from tensorflow.python.linear_operators.derived import (
    LinearOperatorLowRankUpdate as LinearOperatorLowRankUpdate,
)
from tensorflow.python.linear_operators.diagonal import LinearOperatorDiag as LinearOperatorDiag
from tensorflow.python.linear_operators.diagonal import (
    LinearOperatorIdentity as LinearOperatorIdentity,
)
from tensorflow.python.linear_operators.diagonal import (
    LinearOperatorScaledIdentity as LinearOperatorScaledIdentity,
)
from tensorflow.python.linear_operators.diagonal import LinearOperatorZeros as LinearOperatorZeros
from tensorflow.python.linear_operators.fourier import (
    LinearOperatorCirculant as LinearOperatorCirculant,
)
from tensorflow.python.linear_operators.fourier import (
    LinearOperatorCirculant2D as LinearOperatorCirculant2D,
)
from tensorflow.python.linear_operators.fourier import (
    LinearOperatorCirculant3D as LinearOperatorCirculant3D,
)
from tensorflow.python.linear_operators.fourier import (
    LinearOperatorToeplitz as LinearOperatorToeplitz,
)
from tensorflow.python.linear_operators.products import (
    LinearOperatorComposition as LinearOperatorComposition,
)
from tensorflow.python.linear_operators.products import (
    LinearOperatorKronecker as LinearOperatorKronecker,
)
from tensorflow.python.linear_operators.stored import (
    LinearOperatorFullMatrix as LinearOperatorFullMatrix,
)
from tensorflow.python.linear_operators.stored import (
    LinearOperatorLowerTriangular as LinearOperatorLowerTriangular,
)
from tensorflow.python.linear_operators.stored import LinearOperatorTridiag as LinearOperatorTridiag
from tensorflow.python.linear_operators.unitary import (
    LinearOperatorHouseholder as LinearOperatorHouseholder,
)
from tensorflow.python.linear_operators.unitary import (
    LinearOperatorPermutation as LinearOperatorPermutation,
)
