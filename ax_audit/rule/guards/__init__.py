"""What looks like a run and is none."""
