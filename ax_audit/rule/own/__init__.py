"""A run's own checkpoint: a write on the way from step to step, and a read of it that decides what runs."""
