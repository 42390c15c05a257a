"""Descent itself, which knows nothing of data or models. Start at `loop.py`."""
