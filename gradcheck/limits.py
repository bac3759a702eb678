"""What a notebook may use while it is checked or graded."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """`seconds` of CPU time apply to each statement and to each part of each test cell."""

    seconds: float = 5.0
    memory_mb: int = 1024
    processes: int = 1
    disk_mb: int = 64
    output_kb: int = 16
