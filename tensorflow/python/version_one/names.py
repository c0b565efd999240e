"""How the names of `tf.compat.v1` and `tf.compat.v1.nn` differ from today's."""

from __future__ import annotations

from tensorflow.python.version_one.aliases import finder


def _moved(namespace: str, names: str) -> dict[str, str]:
    """Each name is `same` or `old=new`."""
    return {n.partition("=")[0]: f"{namespace}.{n.rpartition('=')[2]}" for n in names.split()}


_MOVED = {
    **_moved(
        "math",
        """accumulate_n angle betainc ceil conj count_nonzero cumprod digamma erf erfc expm1
        div_no_nan=divide_no_nan floordiv floormod igamma igammac imag invert_permutation is_finite
        is_inf is_nan lbeta lgamma log log1p log_sigmoid logical_xor mod polygamma real reciprocal
        rint rsqrt segment_max segment_mean segment_min segment_prod segment_sum squared_difference
        unsorted_segment_max unsorted_segment_mean unsorted_segment_min unsorted_segment_prod
        unsorted_segment_sqrt_n unsorted_segment_sum zeta""",
    ),
    **_moved(
        "linalg",
        """cholesky cholesky_solve cross diag=tensor_diag diag_part=tensor_diag_part global_norm
        matrix_band_part=band_part matrix_determinant=det matrix_diag=diag matrix_inverse=inv
        matrix_diag_part=diag_part matrix_set_diag=set_diag matrix_solve=solve matrix_transpose
        matrix_solve_ls=lstsq matrix_triangular_solve=triangular_solve qr self_adjoint_eig=eigh
        self_adjoint_eigvals=eigvalsh svd trace""",
    ),
    **_moved(
        "random",
        """random_gamma=gamma random_normal=normal random_shuffle=shuffle random_uniform=uniform
        set_random_seed=set_seed truncated_normal""",
    ),
    **_moved(
        "debugging",
        """assert_greater_equal assert_integer assert_less_equal assert_negative assert_non_negative
        assert_non_positive assert_none_equal assert_positive assert_proper_iterable assert_type
        assert_same_float_dtype check_numerics is_numeric_tensor""",
    ),
    "py_func": "numpy_function",
    "where_v2": "where",
}

_REDUCTION = "input_tensor axis keepdims name reduction_indices=axis keep_dims=keepdims"
_SEARCH = "input axis name dimension=axis output_type"
_PARAMETERS = {
    **{f"reduce_{kind}": _REDUCTION for kind in ("all", "any", "logsumexp", "max", "mean", "min")},
    **{f"reduce_{kind}": _REDUCTION for kind in ("prod", "sum")},
    **{
        f"assert_{kind}": "x y data summarize message name"
        for kind in ("equal", "none_equal", "less", "less_equal", "greater", "greater_equal")
    },
    **{
        f"assert_{kind}": "x data summarize message name"
        for kind in ("negative", "non_negative", "positive", "non_positive")
    },
    "argmax": _SEARCH,
    "argmin": _SEARCH,
    "assert_rank": "x rank data summarize message name",
    "boolean_mask": "tensor mask name axis",
    "cond": "pred true_fn false_fn strict name fn1=true_fn fn2=false_fn",
    "convert_to_tensor": "value dtype name preferred_dtype=dtype_hint dtype_hint",
    "count_nonzero": "input_tensor=input axis keepdims dtype name keep_dims=keepdims input",
    "expand_dims": "input axis name dim=axis",
    "gather": "params indices validate_indices name axis batch_dims",
    "gather_nd": "params indices name batch_dims",
    "norm": "tensor ord axis keepdims name keep_dims=keepdims",
    "pad": "tensor paddings mode name constant_values",
    "shape": "input name out_type",
    "size": "input name out_type",
    "squeeze": "input axis name squeeze_dims=axis",
    "transpose": "a perm name conjugate",
    "tuple": "tensors name control_inputs",
}

top_level = finder(
    "",
    _MOVED,
    _PARAMETERS,
    refused="""autodiff batch_to_space data distribute keras losses metrics optimizers
    reverse_sequence saved_model space_to_batch summary train""",
)

nn = finder(
    "nn.",
    {"softmax_cross_entropy_with_logits_v2": "nn.softmax_cross_entropy_with_logits"},
    {
        "avg_pool": "value=input ksize strides padding data_format name input",
        "conv2d": "input filter=filters strides padding use_cudnn_on_gpu data_format dilations name"
        " filters",
        "conv2d_transpose": "value=input filter=filters output_shape strides padding data_format"
        " name input filters dilations",
        "convolution": "input filter=filters padding strides dilation_rate=dilations name"
        " data_format filters dilations",
        "embedding_lookup": "params ids partition_strategy name validate_indices max_norm",
        "in_top_k": "predictions targets k name",
        "log_softmax": "logits axis name dim=axis",
        "max_pool": "value=input ksize strides padding data_format name input",
        "moments": "x axes shift name keep_dims=keepdims keepdims",
        "softmax": "logits axis name dim=axis",
        "softmax_cross_entropy_with_logits_v2": "labels logits axis name dim=axis",
    },
    refused="""avg_pool2d conv1d conv3d conv3d_transpose crelu
    depth_to_space depthwise_conv2d dilation2d erosion2d
    fractional_avg_pool fractional_max_pool max_pool_with_argmax pool separable_conv2d
    space_to_batch space_to_depth sufficient_statistics weighted_moments""",
)
