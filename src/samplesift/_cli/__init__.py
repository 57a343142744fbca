"""What the commands of `samplesift.cli` do."""
