"""nbgrader's gradebook, reached through SQLite directly.

Importing nbgrader takes longer than grading a small class, and its API commits once for each mark.
"""
