"""The progress bar of a long call.

A public function opens a `progress_bar`, and the loops under it only count, through `tracked` or
`batches`. A thread draws the bar, so its clock runs also during a step that cannot count, such as
one long fit. Outside such a call, or with nobody watching, counting does nothing.
"""

import importlib
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar

_SECONDS_BEFORE_BAR = 1.0
_SECONDS_BETWEEN_FRAMES = 0.2
_CLOCK = "{desc} [{elapsed}{postfix}]"
_COUNT = "{desc}: {n:,} {unit} [{elapsed}{postfix}]"
_METER = "{l_bar}{bar}| {n:,}/{total:,} {unit} [{elapsed}<{remaining}{postfix}]"

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")

_call: ContextVar["_Call | None"] = ContextVar("call", default=None)
_one_bar = threading.Lock()  # for calls made from several threads


@dataclass(eq=False)
class _Loop:
    unit: str
    total: int | None = None
    initial: int = 0  # done before the loop began
    done: int = 0
    start: float = field(default_factory=time.time)

    def __str__(self) -> str:
        return f"{self.done:,}{f'/{self.total:,}' if self.total else ''} {self.unit}"


class _NotebookLine:
    """One output that is replaced, since what is written to a stream stays in a saved notebook."""

    encoding = "utf-8"
    _handle: Any = None

    def write(self, text: str) -> None:
        if not text.startswith("\r"):
            return
        content = {"text/plain": text.strip()}
        self._handle = self._handle or importlib.import_module("IPython.display").display(
            content, raw=True, display_id=True
        )
        self._handle.update(content, raw=True)

    def flush(self) -> None:
        pass


class _Call:
    """The outermost public call, with the loops that are under way in it, outermost first."""

    def __init__(self, title: str, asked: object) -> None:
        self.title, self.insisted = title, asked is True
        self.shown = self.insisted or (asked is not False and _is_watched())
        self.whole = _Loop("")
        self.loops: list[_Loop] = []
        self.first: _Loop | None = None
        self.over = threading.Event()

    def draw(self) -> None:
        """Keep the bar up to date until the call is over."""
        if not self.insisted and self.over.wait(_SECONDS_BEFORE_BAR):
            return
        while not _one_bar.acquire(timeout=_SECONDS_BETWEEN_FRAMES):
            if self.over.is_set():
                return
        try:
            from tqdm import tqdm

            style = {"bar_format": _CLOCK, "dynamic_ncols": True, "smoothing": 0}
            line = _NotebookLine() if _in_notebook() else sys.stderr
            with tqdm(desc=self.title, leave=self.insisted, file=line, **style) as bar:
                while not (bar.disable or self.over.is_set()):
                    self._show(bar, [loop for loop in self.loops.copy() if loop.total != 1])
                    self.over.wait(_SECONDS_BETWEEN_FRAMES)
                if self.insisted and self.first and not bar.disable:
                    self._show(bar, [self.first])
        finally:
            _one_bar.release()

    def _show(self, bar: Any, loops: list[_Loop]) -> None:
        outer, *inner = loops or [self.whole]
        bar.bar_format = _METER if outer.total else _COUNT if outer.unit else _CLOCK
        bar.unit, bar.total, bar.initial, bar.n = outer.unit, outer.total, outer.initial, outer.done
        bar.start_t = bar.last_print_t = outer.start
        bar.set_postfix_str(str(inner[-1]) if inner else "")


@contextmanager
def progress_bar(title: str, asked: object = "auto") -> Iterator[None]:
    """Show a bar once the block has run for a second, on a terminal or in a notebook.

    If ``asked`` is True or False, that decides. Only the outermost such block has a bar.
    """
    if _call.get() is not None:
        yield
        return
    call = _Call(title, asked)
    painter = threading.Thread(target=call.draw, daemon=True) if call.shown else None
    token = _call.set(call)
    try:
        if painter:
            painter.start()
        yield
    finally:
        call.over.set()
        _call.reset(token)
        if painter and painter.is_alive():
            painter.join()  # so that the line is cleared before anything else is printed


def shows_progress(function: Callable[P, R]) -> Callable[P, R]:
    """Run a public function under a `progress_bar` of its name."""
    return progress_bar(function.__name__)(function)


def tracked(
    items: Iterable[T],
    unit: str,
    total: int | None = None,
    *,
    initial: int = 0,
    size: Callable[[T], int] = lambda item: 1,
) -> Iterator[T]:
    """The items, each counted as ``size`` units, such as ``"pairs"``, once it has been used."""
    call = _call.get()
    if call is None or not call.shown:
        yield from items
        return
    if total is None and isinstance(items, Sized):
        total = len(items)
    loop = _Loop(unit, total, initial, initial)
    call.first = call.first or loop
    call.loops.append(loop)
    try:
        for item in items:
            yield item
            loop.done += size(item)
    finally:
        call.loops.remove(loop)


def split_range(total: int, size: int) -> Iterator[range]:
    """``range(total)`` in parts of that size, or of one if that is more."""
    size = max(size, 1)
    return (range(start, min(start + size, total)) for start in range(0, total, size))


def batches(total: int, size: int, unit: str) -> Iterator[range]:
    """The parts of `split_range`, tracked."""
    return tracked(split_range(total, size), unit, total, size=len)


def say_now(text: str) -> None:
    """Print a line above the bar, if the call has one."""
    call = _call.get()
    if call is not None and call.shown:
        from tqdm import tqdm

        tqdm.write(text, file=sys.stderr)


def _is_watched() -> bool:
    """Whether standard error is a terminal or a notebook, and this is not one of many workers."""
    processes = sys.modules.get("multiprocessing")
    if processes is not None and processes.parent_process() is not None:
        return False
    try:
        return _in_notebook() or sys.stderr.isatty()
    except (AttributeError, ValueError):  # there is none, or it is closed
        return False


def _in_notebook() -> bool:
    return type(sys.stderr).__module__.startswith("ipykernel")
