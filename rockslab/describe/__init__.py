"""Typed, immutable specs of what to measure."""
