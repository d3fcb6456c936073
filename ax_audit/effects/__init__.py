"""What calls do: steps, reads and writes, and the summary of each function."""
