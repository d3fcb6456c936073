"""Patches that make a plain loop resumable. `patch.make_patch` is the way in."""
