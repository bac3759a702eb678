"""Controls. The browser sends a control's position; a demo reads its `value`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


def number(value: float, spec: str = ".3g") -> str:
    """A number for display, with a true minus sign and no negative zero."""
    text = format(value, "z" + spec).replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    return text.removesuffix("e0").replace("-", "−")


def evenly(low: float, high: float, step: float) -> list[float]:
    return np.arange(low, high + step / 2, step).round(9).tolist()


def decades(low: int, high: int) -> list[float]:
    """Round numbers from 10**low to 10**high, nearly even on a logarithmic scale."""
    leads = (1, 1.5, 2, 3, 5, 7)
    stops = [float(f"{lead}e{power}") for power in range(low, high) for lead in leads]
    return [*stops, float(f"1e{high}")]


class Control:
    """`kind` names the part of controls.html that shows it; `then` runs after a user's change."""

    kind = ""

    def __init__(self, label: str, position: Any, then: Callable[[], None] | None = None) -> None:
        self.label = label
        self.position = position
        self.then = then

    @property
    def value(self) -> Any:
        return self.position

    @property
    def text(self) -> str:
        return ""

    def set(self, position: Any) -> None:
        self.position = position
        if self.then:
            self.then()


class Choice(Control):
    kind = "choice"

    def __init__(
        self, label: str, options: Sequence[Any], value: Any, then: Callable[[], None] | None = None
    ) -> None:
        self.options = list(options)
        super().__init__(label, self.options.index(value), then)

    @property
    def value(self) -> Any:
        return self.options[self.position]


class Menu(Choice):
    kind = "menu"


class Slider(Choice):
    kind = "slider"

    @property
    def text(self) -> str:
        return number(self.value, ".4g")


class Toggle(Control):
    kind = "toggle"


class TextBox(Control):
    kind = "text"
    limit = 5000


@dataclass
class Button:
    label: str
    then: Callable[[], None]
    kind = "button"
    position = None

    @property
    def text(self) -> str:
        return self.label

    def set(self, position: None) -> None:
        self.then()
