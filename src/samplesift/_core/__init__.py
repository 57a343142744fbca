"""The mathematics: arrays in, arrays out. Nothing here knows AnnData, files, R or plots."""
