"""`tf.saved_model`: whole models on disk, with their functions."""

from tensorflow.python.saved_model.constants import ASSETS_DIRECTORY as ASSETS_DIRECTORY
from tensorflow.python.saved_model.constants import ASSETS_KEY as ASSETS_KEY
from tensorflow.python.saved_model.constants import CLASSIFY_INPUTS as CLASSIFY_INPUTS
from tensorflow.python.saved_model.constants import CLASSIFY_METHOD_NAME as CLASSIFY_METHOD_NAME
from tensorflow.python.saved_model.constants import (
    CLASSIFY_OUTPUT_CLASSES as CLASSIFY_OUTPUT_CLASSES,
)
from tensorflow.python.saved_model.constants import CLASSIFY_OUTPUT_SCORES as CLASSIFY_OUTPUT_SCORES
from tensorflow.python.saved_model.constants import DEBUG_DIRECTORY as DEBUG_DIRECTORY
from tensorflow.python.saved_model.constants import DEBUG_INFO_FILENAME_PB as DEBUG_INFO_FILENAME_PB
from tensorflow.python.saved_model.constants import (
    DEFAULT_SERVING_SIGNATURE_DEF_KEY as DEFAULT_SERVING_SIGNATURE_DEF_KEY,
)
from tensorflow.python.saved_model.constants import GPU as GPU
from tensorflow.python.saved_model.constants import PREDICT_INPUTS as PREDICT_INPUTS
from tensorflow.python.saved_model.constants import PREDICT_METHOD_NAME as PREDICT_METHOD_NAME
from tensorflow.python.saved_model.constants import PREDICT_OUTPUTS as PREDICT_OUTPUTS
from tensorflow.python.saved_model.constants import REGRESS_INPUTS as REGRESS_INPUTS
from tensorflow.python.saved_model.constants import REGRESS_METHOD_NAME as REGRESS_METHOD_NAME
from tensorflow.python.saved_model.constants import REGRESS_OUTPUTS as REGRESS_OUTPUTS
from tensorflow.python.saved_model.constants import (
    SAVED_MODEL_FILENAME_PB as SAVED_MODEL_FILENAME_PB,
)
from tensorflow.python.saved_model.constants import (
    SAVED_MODEL_FILENAME_PBTXT as SAVED_MODEL_FILENAME_PBTXT,
)
from tensorflow.python.saved_model.constants import (
    SAVED_MODEL_SCHEMA_VERSION as SAVED_MODEL_SCHEMA_VERSION,
)
from tensorflow.python.saved_model.constants import SERVING as SERVING
from tensorflow.python.saved_model.constants import TPU as TPU
from tensorflow.python.saved_model.constants import TRAINING as TRAINING
from tensorflow.python.saved_model.constants import VARIABLES_DIRECTORY as VARIABLES_DIRECTORY
from tensorflow.python.saved_model.constants import VARIABLES_FILENAME as VARIABLES_FILENAME
from tensorflow.python.saved_model.folder import contains_saved_model as contains_saved_model
from tensorflow.python.saved_model.loading import load as load
from tensorflow.python.saved_model.options import LoadOptions as LoadOptions
from tensorflow.python.saved_model.options import SaveOptions as SaveOptions
from tensorflow.python.saved_model.saving import save as save
from tensorflow.python.trackable.asset import Asset as Asset
from tensorflow.saved_model import experimental as experimental
