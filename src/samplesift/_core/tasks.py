"""How the mathematics hands out independent pieces of work without knowing who runs them."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

Runner: TypeAlias = Callable[[Callable[..., Any], tuple[Any, ...], Sequence[Any]], list[Any]]
"""`run(function, shared, items)` gives `[function(*shared, item) for item in items]`."""


def in_turn(function: Callable[..., Any], shared: tuple[Any, ...], items: Sequence[Any]) -> list[Any]:
    return [function(*shared, item) for item in items]
