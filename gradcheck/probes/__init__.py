"""Experiments on a wrong answer, made where that answer lives, to find which part is at fault.

They need no solution: only the visible test's expected values, and sums of a right answer's
working. Each returns plain data.
"""
