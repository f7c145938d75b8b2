"""Order files: read a source, stage its rows, turn them into records, store them. `run.py` ties the steps together."""
