"""The result of a scan, and one module for each way to print it."""
