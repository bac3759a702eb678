"""The student's side of the course: checks, data, plots and demos."""
