"""Kill a real run, start it again, and count what repeats.

`plan`, `outcome` and `render` load anywhere. The rest may need POSIX, and is imported only once a drill starts.
"""
