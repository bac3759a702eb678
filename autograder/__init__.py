"""The instructor's side of the course: build, collect, grade and report."""
