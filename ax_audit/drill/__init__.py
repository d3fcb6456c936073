"""Kill a real run, start it again, and count what repeats.

`runner` and `processes` need POSIX and are imported only once a drill starts; the other modules load anywhere.
"""
