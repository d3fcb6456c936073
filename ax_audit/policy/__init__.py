"""Decides which verdicts become findings, which of those are old or suppressed, and what fails a run."""
