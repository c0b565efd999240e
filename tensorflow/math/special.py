"""`tf.math.special`: Bessel functions, and functions that integrals define."""

from tensorflow.python.special.bessel import bessel_i0 as bessel_i0
from tensorflow.python.special.bessel import bessel_i0e as bessel_i0e
from tensorflow.python.special.bessel import bessel_i1 as bessel_i1
from tensorflow.python.special.bessel import bessel_i1e as bessel_i1e
from tensorflow.python.special.bessel import bessel_j0 as bessel_j0
from tensorflow.python.special.bessel import bessel_j1 as bessel_j1
from tensorflow.python.special.bessel import bessel_k0 as bessel_k0
from tensorflow.python.special.bessel import bessel_k0e as bessel_k0e
from tensorflow.python.special.bessel import bessel_k1 as bessel_k1
from tensorflow.python.special.bessel import bessel_k1e as bessel_k1e
from tensorflow.python.special.bessel import bessel_y0 as bessel_y0
from tensorflow.python.special.bessel import bessel_y1 as bessel_y1
from tensorflow.python.special.integrals import dawsn as dawsn
from tensorflow.python.special.integrals import expint as expint
from tensorflow.python.special.integrals import fresnel_cos as fresnel_cos
from tensorflow.python.special.integrals import fresnel_sin as fresnel_sin
from tensorflow.python.special.integrals import spence as spence
