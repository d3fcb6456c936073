"""The language server. `protocol.py` talks to the editor, and leaves all scanning to a second process."""
