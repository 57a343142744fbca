"""Stored results as tables."""

__all__: list[str] = []
