"""The two merge operators of python-rocksdb, under the names that its databases store."""

import sys

from rockslab.rocksdb.interfaces import AssociativeMergeOperator, Merged


class UintAddOperator(AssociativeMergeOperator):
    """Adds 64-bit numbers, as `struct.pack("Q", n)` writes them."""

    def merge(self, key: bytes, existing_value: bytes | None, value: bytes) -> Merged:
        terms = [existing_value, value] if existing_value else [value]
        if any(len(term) != 8 for term in terms):
            raise ValueError("UintAddOperator adds values of 8 bytes.")
        total = sum(int.from_bytes(term, sys.byteorder) for term in terms)
        return True, total.to_bytes(8, sys.byteorder)

    def name(self) -> bytes:
        return b"uint64add"


class StringAppendOperator(AssociativeMergeOperator):
    """Joins with commas."""

    def merge(self, key: bytes, existing_value: bytes | None, value: bytes) -> Merged:
        return True, b",".join([existing_value, value]) if existing_value else value

    def name(self) -> bytes:
        return b"StringAppendOperator"
