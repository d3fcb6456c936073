"""Patches that let an interrupted run resume. `patch.make_patch` is the way in."""
