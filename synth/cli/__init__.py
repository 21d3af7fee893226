"""The `semsynth` command. Without a subcommand's name it runs the main job."""

from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from semsynth.errors import InputError, SemsynthError
from semsynth.text import printable_lines

SUBCOMMANDS = ("check", "compare", "convert", "info", "sweep")


def _subcommand(name: str) -> click.Command:
    return getattr(import_module(f"{__name__}.{name}"), name)


class Failure(click.ClickException):
    def __init__(self, error: SemsynthError) -> None:
        super().__init__(printable_lines(str(error)))
        self.exit_code = error.exit_status  # type: ignore[misc]


class _Commands(click.Group):
    """A group whose own arguments and help are those of the main job."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _subcommand(cmd_name) if cmd_name in SUBCOMMANDS else None

    def make_context(
        self,
        info_name: str | None,
        args: list[str],
        parent: click.Context | None = None,
        **extra: Any,
    ) -> click.Context:
        if args and args[0] in SUBCOMMANDS:
            return super().make_context(info_name, args, parent, **extra)
        for name in get_close_matches(args[0] if args else "", SUBCOMMANDS, n=1, cutoff=0.75):
            if args[0].isalpha() and not Path(args[0]).exists():
                raise Failure(InputError(f"there is no command {args[0]!r}; did you mean {name}?"))
        from semsynth.cli.main_job import main_job

        lines = [f"  {name:9}{_subcommand(name).get_short_help_str(68)}" for name in SUBCOMMANDS]
        main_job.epilog = "\n".join(["\b", "Other commands, each with its own --help:", *lines])
        return main_job.make_context(info_name, args, parent, **extra)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx) if ctx.command is self else ctx.command.invoke(ctx)
        except SemsynthError as error:
            raise Failure(error) from None


main = _Commands("semsynth", context_settings={"help_option_names": ["-h", "--help"]})
