"""The blank that a student fills in."""

import sys
from typing import Any

from gradcheck.errors import NotAttempted


def todo(*_: object) -> Any:
    """Stand in for an expression that you have yet to write."""
    caller = sys._getframe(1).f_code.co_qualname.partition(".")[0]
    function = "" if caller.startswith("<") else caller
    place = function or "this cell"
    raise NotAttempted(
        f"Not attempted yet: replace each todo() in {place}, then run that cell again.", function
    )
