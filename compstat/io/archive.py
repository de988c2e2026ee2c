"""The container of saved files: a ZIP of JSON and NumPy arrays, without pickle."""

import io
import json
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
import pandas as pd

from compstat.core.errors import InputError
from compstat.core.serialize import atomic_write, from_plain, to_plain
from compstat.core.validation import AnyArray
from compstat.core.version import __version__

T = TypeVar("T")

FORMAT = 1
MANIFEST = "compstat.json"
_SMALL_BYTES = 1 << 16
_ZIP_START = b"PK\x03\x04"


class Writer:
    """Takes the arrays of an object, and gives the names that stand for them in the manifest."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def array(self, array: AnyArray | None) -> str | None:
        """Store an array."""
        if array is None:
            return None
        name = f"arrays/{len(self._archive.filelist)}.npy"
        with self._archive.open(name, "w", force_zip64=array.nbytes > 2**30) as member:
            np.save(member, array, allow_pickle=False)
        return name


class Reader:
    """Gives the arrays that a manifest names."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._by_header: dict[bytes, AnyArray] = {}

    def array(self, name: str) -> AnyArray:
        """Read an array to its end, where its checksum is verified."""
        if self._archive.getinfo(name).file_size > _SMALL_BYTES:
            with self._archive.open(name) as member:
                return _parsed(member, name)
        # A run on many datasets has thousands of small arrays, and parsing a header is slow.
        content = self._archive.read(name)
        header, _, values = content.partition(b"\n")
        like = self._by_header.get(header)
        if like is None or like.nbytes != len(values):
            self._by_header[header] = array = _parsed(io.BytesIO(content), name)
            return array
        return np.ndarray(like.shape, like.dtype, bytearray(values), strides=like.strides)

    def optional(self, name: str | None) -> AnyArray | None:
        """Read an array, if there is one."""
        return None if name is None else self.array(name)


def _parsed(member: IO[bytes], name: str) -> AnyArray:
    array = np.lib.format.read_array(member, allow_pickle=False)
    if member.read(1):
        raise ValueError(f"{name} is longer than its header says")
    return array


def write_archive(path: Path, kind: str, describe: Callable[[Writer], Mapping[str, Any]]) -> None:
    """Write the file, or leave what was there. The same object gives the same bytes."""
    with (
        atomic_write(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        content = describe(Writer(archive))
        manifest = {"format": FORMAT, "compstat": __version__, "kind": kind, "content": content}
        with archive.open(MANIFEST, "w") as member:
            member.write(json.dumps(manifest, allow_nan=False).encode())


def read_archive(path: Path, builders: Mapping[str, Callable[[Any, Reader], T]]) -> T:
    """Read a file with the builder of its kind."""
    with path.open("rb") as file:
        if not _ZIP_START.startswith(file.read(len(_ZIP_START))):
            raise _not_ours(path)
        with _reporting_damage(path):
            archive = zipfile.ZipFile(file)
        if MANIFEST not in archive.namelist():
            raise _not_ours(path)
        with _reporting_damage(path):
            manifest = json.loads(archive.read(MANIFEST))
            is_newer = manifest["format"] > FORMAT or manifest["kind"] not in builders
        if is_newer:
            raise _too_new(path, manifest)
        with _reporting_damage(path):
            return builders[manifest["kind"]](manifest["content"], Reader(archive))


def is_archive(path: Path) -> bool:
    """Whether this is a saved file, whatever its name."""
    with suppress(InputError), _reporting_damage(path), zipfile.ZipFile(path) as archive:
        return MANIFEST in archive.namelist()
    return False


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # ZIP, NumPy and pandas each have their own for bad bytes
        raise InputError(
            f"{path} is truncated or damaged, or was edited ({type(error).__name__}: {error}). "
            "Copy it again, as a binary file, or save it again."
        ) from error


def _too_new(path: Path, manifest: Mapping[str, Any]) -> InputError:
    return InputError(
        f"{path} was saved by a newer compstat ({manifest.get('compstat')}), in format "
        f"{manifest['format']}. This one ({__version__}) reads runs, scores and predictions "
        f"up to format {FORMAT}. Upgrade compstat."
    )


def _not_ours(path: Path) -> InputError:
    return InputError(
        f"{path} was not written by compstat.save. For a table of scores, use compstat.read."
    )


def write_frame(frame: pd.DataFrame, writer: Writer) -> dict[str, Any]:
    """A frame as JSON and arrays, with the type of each column."""
    counted = frame.index.equals(pd.RangeIndex(len(frame)))
    return {
        "index": None if counted else _write_column(frame.index.to_series(), writer),
        "columns": [
            {"name": to_plain(name), **_write_column(column, writer)}
            for name, column in frame.items()
        ],
    }


def read_frame(plain: Mapping[str, Any], reader: Reader) -> pd.DataFrame:
    """The inverse of `write_frame`."""
    frame = pd.DataFrame(
        {from_plain(column["name"]): _read_column(column, reader) for column in plain["columns"]}
    )
    if plain["index"] is not None:
        frame.index = pd.Index(_read_column(plain["index"], reader))
    return frame


def _write_column(column: pd.Series, writer: Writer) -> dict[str, Any]:
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return {"array": writer.array(column.to_numpy())}
    if isinstance(dtype, pd.CategoricalDtype):
        return {
            "categories": _write_column(dtype.categories.to_series(), writer),
            "ordered": bool(dtype.ordered),
            "codes": writer.array(column.cat.codes.to_numpy()),
        }
    codes, values = _factorized(column)
    return {
        "dtype": str(dtype),
        "values": [to_plain(value) for value in values],
        "codes": writer.array(np.array(codes, dtype=np.min_scalar_type(len(values)))),
    }


def _factorized(column: pd.Series) -> tuple[Any, list[Any]]:
    """Each cell's place among the distinct values, and those in the order of their first use."""
    if column.dtype.kind in "iu" or getattr(column.dtype, "storage", "") == "pyarrow":
        codes, values = column.factorize(use_na_sentinel=False)
        return codes, values.tolist()
    # By type and repr, since 1, 1.0 and True are equal, and a NaN is not equal to itself.
    distinct: dict[tuple[type, str], tuple[int, Any]] = {}
    codes = [
        distinct.setdefault((type(value), repr(value)), (len(distinct), value))[0]
        for value in column.tolist()
    ]
    return codes, [value for _, value in distinct.values()]


def _read_column(plain: Mapping[str, Any], reader: Reader) -> pd.Series:
    if "array" in plain:
        return pd.Series(reader.array(plain["array"]))
    codes = reader.array(plain["codes"])
    if "categories" in plain:
        categories = pd.Index(_read_column(plain["categories"], reader))
        return pd.Series(pd.Categorical.from_codes(codes, categories, plain["ordered"]))
    # "str" is the type of text from pandas 3 on; before that, text is "object".
    dtype = pd.Series([""]).dtype if plain["dtype"] == "str" else plain["dtype"]
    return pd.Series(from_plain(plain["values"]), dtype=dtype).take(codes).reset_index(drop=True)
