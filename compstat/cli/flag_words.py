"""Advice as a shell needs it: with a command's flags in place of Python's keywords."""

import re
import shlex

import click

_QUOTED = r'"[^"\n]*"'
_ENTRY = re.compile(r'"([^"\n]*)": "([^"\n]*)"')
_MAPPING = rf"\{{{_QUOTED}: {_QUOTED}(?:, {_QUOTED}: {_QUOTED})*\}}"
_BRACKETS = rf'\((?:{_QUOTED}|[^()"])*\)'
# No number counts as a value, since "alpha=0.1" may be a model's name.
_VALUE = rf"{_QUOTED}|{_MAPPING}|\[\.\.\.\]|(?![^\s,.;:)]|\.\d)"
_ARGUMENT = re.compile(
    rf"(?:the formula|(?P<example>a formula such as)) (?P<formula>{_QUOTED})"
    rf"|\b(?P<keyword>[a-z_]+)=(?P<value>{_VALUE})(?: (?=\(--)(?P<aside>{_BRACKETS}))?"
    rf"|{_QUOTED}|(?<=\w){_BRACKETS}"  # names and calls are passed over
)


def in_flags(message: str, command: click.Command) -> str:
    """The message with ``--role "Top 1=metric"`` for ``roles={"Top 1": "metric"}``, and so on."""
    flags = {p.name: p.opts[0] for p in command.params if isinstance(p, click.Option)}

    def spelled(found: re.Match[str]) -> str:
        if found["formula"]:
            flag = f"--formula {_for_shell(found['formula'][1:-1])}"
            return f"a formula such as {flag}" if found["example"] else flag
        if found["keyword"] not in flags:
            return found[0]
        flag, values = flags[found["keyword"]], _values(found["value"])
        if not values:
            return found["aside"][1:-1] if found["aside"] else flag
        return " ".join(f"{flag} {_for_shell(value)}" for value in values)

    return _ARGUMENT.sub(spelled, message)


def _values(literal: str) -> list[str]:
    """What follows the flag, once for each time that it is given."""
    if literal.startswith('"'):
        return [literal[1:-1]]
    return [f"{name}={value}" for name, value in _ENTRY.findall(literal)]


def _for_shell(value: str) -> str:
    """In double quotes, which every shell takes, unless one would expand what they hold."""
    is_plain = re.fullmatch(r"[\w.-]+", value)
    return shlex.quote(value) if is_plain or re.search(r"[$`\\!]", value) else f'"{value}"'
