"""Finds runs and judges whether their finished work survives."""
