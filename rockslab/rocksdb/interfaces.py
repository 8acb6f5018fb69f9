"""What Python comparators, merge operators and prefix extractors provide.

RocksDB calls them from its own threads too. They must not use a database themselves.
"""

from typing import TypeAlias

Merged: TypeAlias = tuple[bool, bytes | None]
"""Whether the merge worked, and its value."""


class Named:
    def name(self) -> bytes:
        """Stored with the data, which opens only with a comparator of the same name."""
        raise NotImplementedError(f"{type(self).__name__} needs a name() that returns bytes.")


class Comparator(Named):
    def compare(self, a: bytes, b: bytes) -> int:
        """Below, at or above 0, as `a` sorts before, with or after `b`."""
        raise NotImplementedError


class MergeOperator(Named):
    def full_merge(
        self, key: bytes, existing_value: bytes | None, operand_list: list[bytes]
    ) -> Merged:
        raise NotImplementedError

    def partial_merge(self, key: bytes, left_operand: bytes, right_operand: bytes) -> Merged:
        """Two operands as one, where that is possible."""
        return False, None


class AssociativeMergeOperator(MergeOperator):
    """For operands that are of the same kind as values, such as counts."""

    def merge(self, key: bytes, existing_value: bytes | None, value: bytes) -> Merged:
        raise NotImplementedError

    def full_merge(
        self, key: bytes, existing_value: bytes | None, operand_list: list[bytes]
    ) -> Merged:
        for operand in operand_list:
            worked, existing_value = self.merge(key, existing_value, operand)
            if not worked:
                return False, None
        return True, existing_value

    def partial_merge(self, key: bytes, left_operand: bytes, right_operand: bytes) -> Merged:
        return self.merge(key, left_operand, right_operand)


class SliceTransform(Named):
    def transform(self, src: bytes) -> tuple[int, int]:
        """Where the prefix lies in the key: its offset and its size."""
        raise NotImplementedError

    def in_domain(self, src: bytes) -> bool:
        """Whether the key has a prefix."""
        raise NotImplementedError


class FilterPolicy(Named):
    """RocksDB 7 removed filters of one's own. A table factory refuses one, and says what to use."""
