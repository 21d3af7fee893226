"""The options that say how to read a table, shared by every command that takes one."""

import functools
from collections.abc import Callable
from typing import Any

import click

_OPTIONS: dict[str, dict[str, Any]] = {
    "lsb_first": {
        "is_flag": True,
        "help": "The left column of unnamed ports is the least significant bit.",
    },
}


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options. The command gets those given as `reading`, for `read(path, **reading)`."""

    @functools.wraps(command)
    def collect(*arguments: Any, **options: Any) -> Any:
        values = {name: options.pop(name) for name in _OPTIONS}
        reading = {name: value for name, value in values.items() if value}
        return command(*arguments, reading=reading, **options)

    for name, settings in reversed(_OPTIONS.items()):
        click.option(f"--{name.replace('_', '-')}", **settings)(collect)
    return collect
