"""Confines a student's code with Landlock, seccomp and resource limits. Linux only."""
