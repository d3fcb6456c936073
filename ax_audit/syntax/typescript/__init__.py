"""Lowers TypeScript, JavaScript and JSX."""
