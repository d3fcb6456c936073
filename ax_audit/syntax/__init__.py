"""Lowers source text to language-neutral facts. Nothing after this stage sees a syntax tree."""
