"""Turns the paths that a user gives into whole projects, with the files that were asked for marked."""

from ax_audit.discovery.projects import Project, discover

__all__ = ["Project", "discover"]
