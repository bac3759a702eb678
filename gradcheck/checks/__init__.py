"""Checks that say why an answer is wrong."""
