"""Arrays of keys or values, between numpy or Arrow and the extension, without copies."""

from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

if TYPE_CHECKING:
    from collections.abc import Sequence

    import pandas as pd

Entries: TypeAlias = "NDArray[Any] | pa.Array | pa.ChunkedArray | pd.Series[Any] | Sequence[bytes]"

LARGE_BINARY = pa.large_binary()


class Column(NamedTuple):
    """`size` entries in `data`: each `width` bytes long or, with `offsets`, between those."""

    data: NDArray[np.uint8]
    size: int
    width: int = 0
    offsets: NDArray[np.int64] | None = None


def column(entries: Entries) -> Column:
    if isinstance(entries, bytes | str):
        raise TypeError("Expected an array or a list of keys or values, and got a single one.")
    if isinstance(entries, np.ndarray) and not entries.dtype.hasobject:
        return _from_numpy(entries)
    arrow = entries if isinstance(entries, pa.Array | pa.ChunkedArray) else pa.array(entries)
    return _from_arrow(arrow)


def _from_numpy(array: NDArray[Any]) -> Column:
    kind, size = array.dtype.kind, len(array)
    rows = array.ndim == 2 and array.dtype == np.uint8
    if not (rows or (array.ndim == 1 and (kind in "SV" or array.dtype.str.startswith(">u")))):
        raise TypeError(
            f"A {array.ndim}-D array of {array.dtype} does not say which bytes to store. Give "
            "bytes ('S' or 'V'), rows of uint8, or numbers as .astype('>u8'), which sort in order."
        )
    if np.ma.is_masked(array):
        raise ValueError("The array has masked entries.")
    width = array.shape[1] if rows else array.itemsize
    data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    if kind != "S" or data[width - 1 :: width].all():
        return Column(data, size, width)

    # numpy pads short strings with zero bytes, and cannot tell those from a key's own.
    if np.count_nonzero(data) != np.strings.str_len(array).sum():
        raise ValueError(
            f"This 'S{width}' array holds binary data, so the zero bytes that end some entries may "
            f"or may not be padding. Use .view('V{width}') to keep them, or .tolist() to drop them."
        )
    return _from_arrow(pa.array(array, LARGE_BINARY))


def _from_arrow(array: Any) -> Column:
    if array.null_count:
        raise ValueError("The array has nulls, which are neither keys nor values.")
    size = len(array)
    if size == 0:
        return Column(np.empty(0, np.uint8), 0)
    if pa.types.is_fixed_size_binary(array.type) and isinstance(array, pa.Array):
        width = array.type.byte_width
        return Column(_bytes(array.buffers()[1])[array.offset * width :], size, width)
    if array.type != LARGE_BINARY:
        if not any(word in str(array.type) for word in ("binary", "string")):
            raise TypeError(f"Keys and values must be bytes, not {array.type}.")
        array = array.cast(LARGE_BINARY)
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    _, offsets, data = array.buffers()
    return Column(
        _bytes(data), size, 0, np.frombuffer(offsets, np.int64, size + 1, array.offset * 8)
    )


def _bytes(buffer: Any) -> NDArray[np.uint8]:
    return np.frombuffer(buffer or b"", np.uint8)


def to_arrow(buffers: tuple[Any, ...]) -> Any:
    """From the extension's validity bits, offsets and data."""
    wrapped = [None if buffer is None else pa.py_buffer(buffer) for buffer in buffers]
    return pa.Array.from_buffers(LARGE_BINARY, len(buffers[1]) // 8 - 1, wrapped)


def to_numpy(entries: Entries) -> NDArray[np.uint8]:
    """Entries of one width, as from `get_many` or `scan`, as a row of bytes each.

    `.view()` turns the rows into numbers or records. They may share memory with `entries`.
    """
    data, size, width, offsets = column(entries)
    if offsets is not None:
        widths = np.diff(offsets)
        if (widths != widths[0]).any():
            raise ValueError(f"The entries have from {widths.min()} to {widths.max()} bytes.")
        data, width = data[offsets[0] :], int(widths[0])
    return data[: size * width].reshape(size, width)
