"""One function at a time: its control-flow graph, its paths, and the definitions and uses of its variables."""
