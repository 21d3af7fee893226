"""Pieces of messages and comments."""


def counted(count: int, noun: str) -> str:
    """`1 row`, `1,024 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """The text with its control characters spelt out, a newline as `\\n`."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
