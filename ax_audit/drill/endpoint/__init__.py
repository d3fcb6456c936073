"""The model endpoint that `drill --model` serves on loopback. Nothing else in ax-audit opens a socket."""
