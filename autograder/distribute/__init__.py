"""Gets the course to other people: an editable copy, the hand-out, and a Gradescope autograder."""
