"""The rule, as questions on runs and summaries."""
