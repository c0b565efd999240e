"""`tf.image`: reading, resizing, adjusting and comparing images."""

from tensorflow.python.image.augmentation import random_brightness as random_brightness
from tensorflow.python.image.augmentation import random_contrast as random_contrast
from tensorflow.python.image.augmentation import random_crop as random_crop
from tensorflow.python.image.augmentation import random_flip_left_right as random_flip_left_right
from tensorflow.python.image.augmentation import random_flip_up_down as random_flip_up_down
from tensorflow.python.image.augmentation import random_hue as random_hue
from tensorflow.python.image.augmentation import random_jpeg_quality as random_jpeg_quality
from tensorflow.python.image.augmentation import random_saturation as random_saturation
from tensorflow.python.image.augmentation import (
    stateless_random_brightness as stateless_random_brightness,
)
from tensorflow.python.image.augmentation import (
    stateless_random_contrast as stateless_random_contrast,
)
from tensorflow.python.image.augmentation import stateless_random_crop as stateless_random_crop
from tensorflow.python.image.augmentation import (
    stateless_random_flip_left_right as stateless_random_flip_left_right,
)
from tensorflow.python.image.augmentation import (
    stateless_random_flip_up_down as stateless_random_flip_up_down,
)
from tensorflow.python.image.augmentation import stateless_random_hue as stateless_random_hue
from tensorflow.python.image.augmentation import (
    stateless_random_jpeg_quality as stateless_random_jpeg_quality,
)
from tensorflow.python.image.augmentation import (
    stateless_random_saturation as stateless_random_saturation,
)
from tensorflow.python.image.boxes import (
    combined_non_max_suppression as combined_non_max_suppression,
)
from tensorflow.python.image.boxes import draw_bounding_boxes as draw_bounding_boxes
from tensorflow.python.image.boxes import (
    generate_bounding_box_proposals as generate_bounding_box_proposals,
)
from tensorflow.python.image.boxes import non_max_suppression as non_max_suppression
from tensorflow.python.image.boxes import (
    non_max_suppression_overlaps as non_max_suppression_overlaps,
)
from tensorflow.python.image.boxes import non_max_suppression_padded as non_max_suppression_padded
from tensorflow.python.image.boxes import (
    non_max_suppression_with_scores as non_max_suppression_with_scores,
)
from tensorflow.python.image.boxes import (
    sample_distorted_bounding_box as sample_distorted_bounding_box,
)
from tensorflow.python.image.boxes import (
    stateless_sample_distorted_bounding_box as stateless_sample_distorted_bounding_box,
)
from tensorflow.python.image.codecs import adjust_jpeg_quality as adjust_jpeg_quality
from tensorflow.python.image.codecs import decode_and_crop_jpeg as decode_and_crop_jpeg
from tensorflow.python.image.codecs import decode_bmp as decode_bmp
from tensorflow.python.image.codecs import decode_gif as decode_gif
from tensorflow.python.image.codecs import decode_image as decode_image
from tensorflow.python.image.codecs import decode_jpeg as decode_jpeg
from tensorflow.python.image.codecs import decode_jxl as decode_jxl
from tensorflow.python.image.codecs import decode_png as decode_png
from tensorflow.python.image.codecs import decode_webp as decode_webp
from tensorflow.python.image.codecs import encode_jpeg as encode_jpeg
from tensorflow.python.image.codecs import encode_png as encode_png
from tensorflow.python.image.codecs import extract_jpeg_shape as extract_jpeg_shape
from tensorflow.python.image.codecs import is_jpeg as is_jpeg
from tensorflow.python.image.colors import adjust_brightness as adjust_brightness
from tensorflow.python.image.colors import adjust_contrast as adjust_contrast
from tensorflow.python.image.colors import adjust_gamma as adjust_gamma
from tensorflow.python.image.colors import adjust_hue as adjust_hue
from tensorflow.python.image.colors import adjust_saturation as adjust_saturation
from tensorflow.python.image.colors import convert_image_dtype as convert_image_dtype
from tensorflow.python.image.colors import grayscale_to_rgb as grayscale_to_rgb
from tensorflow.python.image.colors import hsv_to_rgb as hsv_to_rgb
from tensorflow.python.image.colors import per_image_standardization as per_image_standardization
from tensorflow.python.image.colors import rgb_to_grayscale as rgb_to_grayscale
from tensorflow.python.image.colors import rgb_to_hsv as rgb_to_hsv
from tensorflow.python.image.colors import rgb_to_yiq as rgb_to_yiq
from tensorflow.python.image.colors import rgb_to_yuv as rgb_to_yuv
from tensorflow.python.image.colors import yiq_to_rgb as yiq_to_rgb
from tensorflow.python.image.colors import yuv_to_rgb as yuv_to_rgb
from tensorflow.python.image.geometry import central_crop as central_crop
from tensorflow.python.image.geometry import crop_to_bounding_box as crop_to_bounding_box
from tensorflow.python.image.geometry import extract_glimpse as extract_glimpse
from tensorflow.python.image.geometry import extract_patches as extract_patches
from tensorflow.python.image.geometry import flip_left_right as flip_left_right
from tensorflow.python.image.geometry import flip_up_down as flip_up_down
from tensorflow.python.image.geometry import pad_to_bounding_box as pad_to_bounding_box
from tensorflow.python.image.geometry import resize_with_crop_or_pad as resize_with_crop_or_pad
from tensorflow.python.image.geometry import rot90 as rot90
from tensorflow.python.image.geometry import transpose as transpose
from tensorflow.python.image.measures import image_gradients as image_gradients
from tensorflow.python.image.measures import psnr as psnr
from tensorflow.python.image.measures import sobel_edges as sobel_edges
from tensorflow.python.image.measures import ssim as ssim
from tensorflow.python.image.measures import ssim_multiscale as ssim_multiscale
from tensorflow.python.image.measures import total_variation as total_variation
from tensorflow.python.image.resizing import ResizeMethod as ResizeMethod
from tensorflow.python.image.resizing import crop_and_resize as crop_and_resize
from tensorflow.python.image.resizing import resize as resize
from tensorflow.python.image.resizing import resize_with_pad as resize_with_pad
