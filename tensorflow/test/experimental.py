"""Newer tools for testing programs."""

from tensorflow.python.devices.execution import sync_devices as sync_devices
