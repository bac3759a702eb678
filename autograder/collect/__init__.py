"""Find each student's notebooks in folders, zips and LMS downloads."""

from autograder.collect.gather import collect
from autograder.collect.model import Collection, Student, Upload

__all__ = ["Collection", "Student", "Upload", "collect"]
