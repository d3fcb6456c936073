"""Finds multi-step agent runs whose finished work would not survive an interruption."""
