"""The audit between AnnData and the mathematics: reading the design, and putting findings into words."""
