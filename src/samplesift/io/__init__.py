"""Read expression studies from the files that people have."""

from samplesift.io._read import read

__all__ = ["read"]
