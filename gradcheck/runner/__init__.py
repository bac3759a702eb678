"""Runs a notebook's answers in one process and the lesson's tests in another.

`gradcheck check` and `gradcheck grade` share this code, so they agree on every visible test.
"""
