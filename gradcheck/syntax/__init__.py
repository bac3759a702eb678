"""What can be read off a notebook's code without running it."""
