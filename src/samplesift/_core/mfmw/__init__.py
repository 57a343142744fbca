"""MFMW (Leung and Hung): several filters and several wrappers choose genes, and outvote mislabeled samples."""
