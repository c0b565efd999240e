"""The public functions that work element by element, which composite tensors handle alike."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Mapping
from typing import Any

# By namespace.
UNARY = {
    "": "cast clip_by_value identity ones_like saturate_cast stop_gradient zeros_like",
    "bitwise": "invert",
    "debugging": "check_numerics",
    "io": "decode_base64 decode_compressed encode_base64",
    "image": """adjust_brightness adjust_gamma convert_image_dtype random_brightness
        stateless_random_brightness""",
    "math": """abs acos acosh angle asin asinh atan atanh ceil conj cos cosh erf erfc exp expm1
        floor imag is_finite is_inf is_nan log log1p log_sigmoid logical_not negative real
        reciprocal reciprocal_no_nan rint round rsqrt sigmoid sign sin sinh softplus softsign sqrt
        square tan tanh digamma erfcinv erfinv lgamma ndtri""",
    "math.special": """bessel_i0 bessel_i0e bessel_i1 bessel_i1e bessel_j0 bessel_j1 bessel_k0
        bessel_k0e bessel_k1 bessel_k1e bessel_y0 bessel_y1 dawsn expint fresnel_cos fresnel_sin
        spence""",
    "nn": "elu gelu leaky_relu relu relu6 selu silu",
    "strings": """as_string length lower regex_full_match regex_replace strip substr to_hash_bucket
        to_hash_bucket_fast to_hash_bucket_strong to_number unicode_script unicode_transcode
        upper""",
}
BINARY = {
    "": "complex realdiv truncatediv truncatemod",
    "bitwise": "bitwise_and bitwise_or bitwise_xor left_shift right_shift",
    "math": """add atan2 divide divide_no_nan equal floordiv floormod greater greater_equal less
        less_equal logical_and logical_or logical_xor maximum minimum multiply multiply_no_nan
        not_equal pow scalar_mul squared_difference subtract truediv xdivy xlog1py xlogy
        igamma igammac nextafter polygamma zeta""",
    "nn": "sigmoid_cross_entropy_with_logits",
}


def resolve(table: Mapping[str, str]) -> list[Callable[..., Any]]:
    """Returns the functions that a table names."""
    return [
        getattr(importlib.import_module(f"tensorflow.{namespace}".rstrip(".")), name)
        for namespace, names in table.items()
        for name in names.split()
    ]
