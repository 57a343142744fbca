"""The effect of leaving samples out, set against random subsets (Kadota and others, 2003)."""
