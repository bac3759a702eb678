"""Facts in, marks out: what happened is stored, and each standing is worked out from that.

The file is nbgrader's gradebook, reached through SQLite directly. Importing nbgrader takes longer
than grading a small class, and its API commits once for each mark.
"""
