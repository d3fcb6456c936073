"""Runs whose progress a library keeps: frameworks, their hosts and clients, and durable engines."""
