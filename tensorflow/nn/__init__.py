"""The building blocks of neural networks."""

from tensorflow.nn import experimental as experimental
from tensorflow.python.nn import cell_wrappers as _cell_wrappers
from tensorflow.python.nn.candidates import all_candidate_sampler as all_candidate_sampler
from tensorflow.python.nn.candidates import compute_accidental_hits as compute_accidental_hits
from tensorflow.python.nn.candidates import (
    fixed_unigram_candidate_sampler as fixed_unigram_candidate_sampler,
)
from tensorflow.python.nn.candidates import (
    learned_unigram_candidate_sampler as learned_unigram_candidate_sampler,
)
from tensorflow.python.nn.ctc import collapse_repeated as collapse_repeated
from tensorflow.python.nn.ctc import ctc_beam_search_decoder as ctc_beam_search_decoder
from tensorflow.python.nn.ctc import ctc_greedy_decoder as ctc_greedy_decoder
from tensorflow.python.nn.ctc import ctc_loss as ctc_loss
from tensorflow.python.nn.ctc import ctc_unique_labels as ctc_unique_labels
from tensorflow.python.nn.normalization import (
    batch_norm_with_global_normalization as batch_norm_with_global_normalization,
)
from tensorflow.python.nn.normalization import (
    local_response_normalization as local_response_normalization,
)
from tensorflow.python.nn.ranking import approx_max_k as approx_max_k
from tensorflow.python.nn.ranking import approx_min_k as approx_min_k
from tensorflow.python.nn.ranking import isotonic_regression as isotonic_regression
from tensorflow.python.nn.replica_losses import compute_average_loss as compute_average_loss
from tensorflow.python.nn.replica_losses import (
    scale_regularization_loss as scale_regularization_loss,
)
from tensorflow.python.nn.sampled_losses import nce_loss as nce_loss
from tensorflow.python.nn.sampled_losses import sampled_softmax_loss as sampled_softmax_loss
from tensorflow.python.nn.windows import dilation2d as dilation2d
from tensorflow.python.nn.windows import erosion2d as erosion2d
from tensorflow.python.nn.windows import fractional_avg_pool as fractional_avg_pool
from tensorflow.python.nn.windows import fractional_max_pool as fractional_max_pool
from tensorflow.python.nn.windows import max_pool_with_argmax as max_pool_with_argmax
from tensorflow.python.ops.activation_ops import crelu as crelu
from tensorflow.python.ops.activation_ops import elu as elu
from tensorflow.python.ops.activation_ops import gelu as gelu
from tensorflow.python.ops.activation_ops import leaky_relu as leaky_relu
from tensorflow.python.ops.activation_ops import relu as relu
from tensorflow.python.ops.activation_ops import relu6 as relu6
from tensorflow.python.ops.activation_ops import selu as selu
from tensorflow.python.ops.activation_ops import silu as silu
from tensorflow.python.ops.activation_ops import softplus as softplus
from tensorflow.python.ops.activation_ops import softsign as softsign
from tensorflow.python.ops.activation_ops import swish as swish
from tensorflow.python.ops.block_ops import depth_to_space as depth_to_space
from tensorflow.python.ops.block_ops import space_to_depth as space_to_depth
from tensorflow.python.ops.convolution import atrous_conv2d as atrous_conv2d
from tensorflow.python.ops.convolution import atrous_conv2d_transpose as atrous_conv2d_transpose
from tensorflow.python.ops.convolution import conv1d as conv1d
from tensorflow.python.ops.convolution import conv1d_transpose as conv1d_transpose
from tensorflow.python.ops.convolution import conv2d as conv2d
from tensorflow.python.ops.convolution import conv2d_transpose as conv2d_transpose
from tensorflow.python.ops.convolution import conv3d as conv3d
from tensorflow.python.ops.convolution import conv3d_transpose as conv3d_transpose
from tensorflow.python.ops.convolution import conv_transpose as conv_transpose
from tensorflow.python.ops.convolution import convolution as convolution
from tensorflow.python.ops.depthwise_ops import depthwise_conv2d as depthwise_conv2d
from tensorflow.python.ops.depthwise_ops import (
    depthwise_conv2d_backprop_filter as depthwise_conv2d_backprop_filter,
)
from tensorflow.python.ops.depthwise_ops import (
    depthwise_conv2d_backprop_input as depthwise_conv2d_backprop_input,
)
from tensorflow.python.ops.depthwise_ops import separable_conv2d as separable_conv2d
from tensorflow.python.ops.elementary_ops import sigmoid as sigmoid
from tensorflow.python.ops.elementary_ops import tanh as tanh
from tensorflow.python.ops.embedding_ops import embedding_lookup as embedding_lookup
from tensorflow.python.ops.loss_ops import log_poisson_loss as log_poisson_loss
from tensorflow.python.ops.loss_ops import (
    sigmoid_cross_entropy_with_logits as sigmoid_cross_entropy_with_logits,
)
from tensorflow.python.ops.loss_ops import (
    weighted_cross_entropy_with_logits as weighted_cross_entropy_with_logits,
)
from tensorflow.python.ops.normalization_ops import batch_normalization as batch_normalization
from tensorflow.python.ops.normalization_ops import bias_add as bias_add
from tensorflow.python.ops.normalization_ops import moments as moments
from tensorflow.python.ops.normalization_ops import normalize_moments as normalize_moments
from tensorflow.python.ops.normalization_ops import sufficient_statistics as sufficient_statistics
from tensorflow.python.ops.normalization_ops import weighted_moments as weighted_moments
from tensorflow.python.ops.pooling_ops import avg_pool as avg_pool
from tensorflow.python.ops.pooling_ops import avg_pool1d as avg_pool1d
from tensorflow.python.ops.pooling_ops import avg_pool2d as avg_pool2d
from tensorflow.python.ops.pooling_ops import avg_pool3d as avg_pool3d
from tensorflow.python.ops.pooling_ops import max_pool as max_pool
from tensorflow.python.ops.pooling_ops import max_pool1d as max_pool1d
from tensorflow.python.ops.pooling_ops import max_pool2d as max_pool2d
from tensorflow.python.ops.pooling_ops import max_pool3d as max_pool3d
from tensorflow.python.ops.pooling_ops import pool as pool
from tensorflow.python.ops.reduction_ops import l2_loss as l2_loss
from tensorflow.python.ops.softmax_ops import log_softmax as log_softmax
from tensorflow.python.ops.softmax_ops import softmax as softmax
from tensorflow.python.ops.softmax_ops import (
    softmax_cross_entropy_with_logits as softmax_cross_entropy_with_logits,
)
from tensorflow.python.ops.softmax_ops import (
    sparse_softmax_cross_entropy_with_logits as sparse_softmax_cross_entropy_with_logits,
)
from tensorflow.python.ops.sort_ops import in_top_k as in_top_k
from tensorflow.python.ops.sort_ops import top_k as top_k
from tensorflow.python.ops.space_batch_ops import space_to_batch as space_to_batch
from tensorflow.python.ops.space_batch_ops import with_space_to_batch as with_space_to_batch
from tensorflow.python.ops.statistics_ops import l2_normalize as l2_normalize
from tensorflow.python.ops.statistics_ops import zero_fraction as zero_fraction
from tensorflow.python.random.dropout import dropout as dropout
from tensorflow.python.sparse.embeddings import embedding_lookup_sparse as embedding_lookup_sparse
from tensorflow.python.sparse.embeddings import (
    safe_embedding_lookup_sparse as safe_embedding_lookup_sparse,
)

lrn = local_response_normalization
RNNCellDeviceWrapper = _cell_wrappers.DeviceWrapper
RNNCellDropoutWrapper = _cell_wrappers.DropoutWrapper
RNNCellResidualWrapper = _cell_wrappers.ResidualWrapper
