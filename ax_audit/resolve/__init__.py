"""The project as a whole: imports, values, classes and the call graph."""
