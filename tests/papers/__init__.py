"""Tests of the two papers' methods."""
