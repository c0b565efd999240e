"""Devices, and the settings of the runtime."""
