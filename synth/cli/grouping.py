"""Hands a family of options to a command as one dictionary."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import click

from semsynth.errors import flag

Command = Callable[..., Any]


def grouped(keyword: str, table: Mapping[str, dict[str, Any]]) -> Callable[[Command], Command]:
    """A decorator that adds the options in `table`. Those given arrive together as `keyword`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def collect(*arguments: Any, **options: Any) -> Any:
            values = {name: options.pop(name) for name in table}
            given = {name: value for name, value in values.items() if value not in (None, ())}
            return command(*arguments, **{keyword: given}, **options)

        for name, settings in reversed(list(table.items())):
            click.option(flag(name), **settings)(collect)
        return collect

    return decorate
