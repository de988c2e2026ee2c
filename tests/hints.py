"""Following a hint as it is printed, in Python and on the command line."""

import ast
import re
import shlex

from click.testing import CliRunner

from compstat.cli.main import main


def spelled_out(advice, keyword, choice=0):
    """The value that a hint gives for a keyword, or its formula; the first, if it has several."""
    pattern = r'("[^"]* ~ [^"]*")' if keyword == "formula" else keyword + r'=(\{.*?\}|".*?")'
    return ast.literal_eval(re.findall(pattern, advice)[choice])


def flag_of(keyword):
    return "--role" if keyword == "roles" else f"--{keyword.replace('_', '-')}"


def flags_of(arguments):
    """Keywords as a user would type them."""
    return [
        part
        for keyword, value in arguments.items()
        for one in (value if isinstance(value, list) else [value])
        for part in (flag_of(keyword), str(one))
    ]


def run(command, path, *flags):
    return CliRunner().invoke(main, [command, str(path), *flags])


def printed_flags(result, words, keyword, value=..., choice=0):
    """The flag of the hint with these words, as a shell splits it, or else with ``value``."""
    (line,) = (line for line in result.stderr.splitlines() if words in line)
    assert f"{keyword}=" not in line
    if value is not ...:
        assert flag_of(keyword) in line
        return flags_of({keyword: value})
    pattern = flag_of(keyword) + r""" (?:"[^"`$]*"|'[^']*'|(?!out\b)[\w.-]*\w)"""
    return shlex.split(re.findall(pattern, line)[choice])
