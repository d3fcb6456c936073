"""The places that drive several steps: loops, sequences and the runs of frameworks."""
