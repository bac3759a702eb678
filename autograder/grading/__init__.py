"""`gradcheck grade`: collect, mark in worker processes, and record through one writer."""
