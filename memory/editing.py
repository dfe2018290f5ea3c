"""Keeps release 1's import of `Edit`, which `mind.resources.memory.facts` takes."""

from mindgate.memory import Edit

__all__ = ["Edit"]
