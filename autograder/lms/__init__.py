"""Return marks by filling in the gradebook file that an LMS exported."""

from autograder.lms.fill import FillReport, Mark, fill_gradebook

__all__ = ["FillReport", "Mark", "fill_gradebook"]
