"""What every `tl` function shares at its door."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Tool = TypeVar("Tool", bound=Callable[..., Any])


def tool(function: Tool) -> Tool:
    """Let a function of an AnnData also take an R object from rpy2, and return that annotated."""

    @wraps(function)
    def call(data: Any, *args: Any, **kwargs: Any) -> Any:
        if any(kind.__module__.startswith("rpy2.") for kind in type(data).__mro__):
            from samplesift.r import call_on_r_object

            return call_on_r_object(function, data, *args, **kwargs)
        return function(data, *args, **kwargs)

    return cast(Tool, call)
