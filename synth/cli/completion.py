"""What a shell may offer for an argument. The commands check the values themselves."""

from collections.abc import Callable

import click

FILE = click.Path(allow_dash=True, readable=False)


def offering(*words: str) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """A `shell_complete` for an option that takes these words, and perhaps others."""
    return lambda _context, _option, start: [word for word in words if word.startswith(start)]
