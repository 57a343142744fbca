"""The audit: one module for each kind of evidence, joined in `run`."""
