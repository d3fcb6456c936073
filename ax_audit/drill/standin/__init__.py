"""A model that costs nothing. `answers` decides what to say, and one module for each API reads and writes it."""
