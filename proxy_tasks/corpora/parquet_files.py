"""Parquet, whose values keep their types."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from proxy_tasks.corpora import limits
from proxy_tasks.corpora.files import Progress, check_row_count, check_unpacked_size, read_blocks
from proxy_tasks.corpora.headers import ColumnNames
from proxy_tasks.corpora.spool import chunks, spooled
from proxy_tasks.errors import InputError

JSON_TEXT = {b"sluice.encoding": b"json"}
"""Marks a column of objects, or of mixed types, which is stored as JSON text."""
GROUP_BYTES = 16_000_000
LIST_MEMBER_BYTES = 50
"""About what a member of a list takes once it is read."""
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
_TYPES = {
    frozenset(): pa.string(),
    frozenset([str]): pa.string(),
    frozenset([bool]): pa.bool_(),
    frozenset([int]): pa.int64(),
    frozenset([float]): pa.float64(),
    frozenset([int, float]): pa.float64(),
    frozenset([list]): pa.list_(pa.string()),
}


def write_rows(out: IO[bytes], columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """The rows wait on disk until the last is seen, since any of them may change a column's type."""
    kinds: list[set[type]] = [set() for _ in columns]

    def noted() -> Iterator[list[Any]]:
        for row in rows:
            values = [_plain(row.get(column)) for column in columns]
            for seen, value in zip(kinds, values, strict=True):
                if value is not None:
                    seen.add(_kind(value))
            yield values

    with spooled(noted()) as table:
        schema = pa.schema(list(map(_field, columns, kinds)))
        arrays = (list(map(_array, schema, zip(*chunk, strict=True))) for chunk in chunks(table))
        write_batches(out, schema, (pa.record_batch(batch, schema=schema) for batch in arrays))


def write_batches(out: IO[bytes], schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    with pq.ParquetWriter(out, schema, compression="zstd") as writer:
        group, size = [], 0
        for batch in batches:
            group.append(batch)
            size += batch.nbytes
            if size > GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        if any(map(len, group)):
            writer.write_table(pa.Table.from_batches(group))


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays, as Python's."""
    return value.tolist() if hasattr(value, "tolist") else value


def _kind(value: Any) -> type:
    if isinstance(value, list | tuple):
        return list if all(isinstance(member, str) for member in value) else object
    return object if isinstance(value, int) and abs(value) > 2**53 else type(value)


def _field(name: str, kinds: set[type]) -> pa.Field:
    native = _TYPES.get(frozenset(kinds))
    return pa.field(name, pa.string(), metadata=JSON_TEXT) if native is None else pa.field(name, native)


def _array(field: pa.Field, values: Sequence[Any]) -> pa.Array:
    if field.metadata == JSON_TEXT:
        values = [None if value is None else msgspec.json.encode(value, enc_hook=_plain) for value in values]
    return pa.array(values, field.type)


def read_objects(
    path: Path, names: ColumnNames, progress: Progress | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row with its place. Dates and decimals become text, and NaN an empty cell."""
    with tempfile.TemporaryFile() as unpacked:
        unpacked.writelines(read_blocks(path))
        try:
            yield from _objects(path, _open(path, unpacked), names, progress)
        except InputError:
            raise
        except (pa.ArrowException, OSError, ValueError, OverflowError, RecursionError):
            raise InputError(f"{path.name}: this is not a Parquet file, or it is damaged.") from None


def _open(path: Path, content: IO[bytes]) -> pq.ParquetFile:
    """Refuse what is too large by its own account. Repeated texts stay unexpanded until they are measured."""
    about = pq.read_metadata(content)
    check_row_count(path, about.num_rows)
    groups = list(map(about.row_group, range(about.num_row_groups)))
    check_unpacked_size(path, sum(group.total_byte_size for group in groups))
    leaves = [about.schema.column(at) for at in range(about.num_columns)]
    lists = [at for at, leaf in enumerate(leaves) if leaf.max_repetition_level]
    if lists:  # Asking about a damaged column ends the process, where scanning it raises an error.
        pq.ParquetFile(content, metadata=about).reader.scan_contents(lists)
    members = sum(group.column(at).num_values for group in groups for at in lists)
    check_unpacked_size(path, members * LIST_MEMBER_BYTES)
    texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
    return pq.ParquetFile(content, metadata=about, read_dictionary=texts)


def _expanded_size(array: pa.Array) -> int:
    kind = array.type
    if pa.types.is_dictionary(kind) and kind.value_type in _TEXT_TYPES:
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if pa.types.is_struct(kind):
        return sum(map(_expanded_size, array.flatten()))
    return _expanded_size(array.values) if pa.types.is_nested(kind) else int(array.nbytes)


def _objects(
    path: Path, file: pq.ParquetFile, names: ColumnNames, progress: Progress | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    # pandas stores its row numbers, which a wide table of answers would take for an annotator.
    fields = [field for field in file.schema_arrow if not field.name.startswith("__index_level_")]
    stored = [field.name for field in fields]
    columns = [name or own for name, own in zip(names.respell(stored, path.name), stored, strict=True)]
    number = size = 0
    for batch in file.iter_batches(200, columns=stored, use_threads=False):
        size += sum(map(_expanded_size, batch.columns))
        check_unpacked_size(path, size)
        for values in zip(*(_values(path, field, batch[field.name]) for field in fields), strict=True):
            number += 1
            place = f"{path.name}, row {number}"
            _check(values, place, 1)
            yield place, dict(zip(columns, values, strict=True))
        if progress:
            progress(number / file.metadata.num_rows)


def _values(path: Path, field: pa.Field, array: pa.Array) -> list[Any]:
    values = array.to_pylist()
    if field.metadata == JSON_TEXT and all(isinstance(text, str | None) for text in values):
        return [None if text is None else msgspec.json.decode(text) for text in values]
    try:
        plain = msgspec.to_builtins(values, builtin_types=[bytes], enc_hook=lambda value: value.isoformat())
    except (AttributeError, TypeError):
        raise InputError(f"{path.name}: the column {field.name!r} has a type that is not read.") from None
    return list(map(_as_json, plain))


def _as_json(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    if isinstance(value, dict):
        return {key: _as_json(part) for key, part in value.items()}
    return None if isinstance(value, float) and not abs(value) < float("inf") else value


def _check(values: Iterable[Any], place: str, depth: int) -> None:
    for value in values:
        if isinstance(value, bytes) or (isinstance(value, str) and "\0" in value):
            raise InputError(f"{place}: holds binary data or a NUL character, which is not text.")
        if isinstance(value, str) and len(value) > limits.CELL_CHARACTERS:
            raise InputError(f"{place}: a cell is longer than {limits.CELL_CHARACTERS:,} characters.")
        if isinstance(value, list | dict):
            if depth >= limits.JSON_NESTING:
                raise InputError(f"{place}: nested more than {limits.JSON_NESTING} levels deep.")
            _check([*value, *value.values()] if isinstance(value, dict) else value, place, depth + 1)
