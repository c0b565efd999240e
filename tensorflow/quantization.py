"""`tf.quantization`: quantized integers, and floats that are rounded as if they were."""

from tensorflow.python.quantization.conversions import dequantize as dequantize
from tensorflow.python.quantization.conversions import quantize as quantize
from tensorflow.python.quantization.conversions import (
    quantize_and_dequantize as quantize_and_dequantize,
)
from tensorflow.python.quantization.conversions import (
    quantize_and_dequantize_v2 as quantize_and_dequantize_v2,
)
from tensorflow.python.quantization.fake import (
    fake_quant_with_min_max_args as fake_quant_with_min_max_args,
)
from tensorflow.python.quantization.fake import (
    fake_quant_with_min_max_args_gradient as fake_quant_with_min_max_args_gradient,
)
from tensorflow.python.quantization.fake import (
    fake_quant_with_min_max_vars as fake_quant_with_min_max_vars,
)
from tensorflow.python.quantization.fake import (
    fake_quant_with_min_max_vars_gradient as fake_quant_with_min_max_vars_gradient,
)
from tensorflow.python.quantization.fake import (
    fake_quant_with_min_max_vars_per_channel as fake_quant_with_min_max_vars_per_channel,
)
from tensorflow.python.quantization.fake import (
    fake_quant_with_min_max_vars_per_channel_gradient as fake_quant_with_min_max_vars_per_channel_gradient,  # noqa: E501
)
