"""Loads and validates `rules/`: the rule's own words, and what is known of each library."""

from ax_audit.catalog.loading import load_libraries, load_rule

__all__ = ["load_libraries", "load_rule"]
