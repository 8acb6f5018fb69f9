"""Runs trials: the native runner, datasets, scratch space and the machine."""
