"""A private package of TensorFlow from which programs import `device_lib`."""
