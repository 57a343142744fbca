"""Studies to try samplesift on."""

from samplesift.datasets._papers import colon, leukemia
from samplesift.datasets._simulate import simulate

__all__ = ["colon", "leukemia", "simulate"]
