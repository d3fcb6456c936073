"""Links the facts of many files: imports, values, calls and effects."""
