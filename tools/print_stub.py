"""Print the extension's typed stub. `make format` stores it, and `make lint` compares."""

import re

from nanobind.stubgen import StubGen

from rockslab.rocksdb import _native

stub = StubGen(_native, include_private=True)
stub.put(_native)
print('"""Generated from the extension by `make format`."""\n')
# BaseIterator has these two as slots, which have no signatures.
slots = r"(def __(iter|next)__\(self, /\)):"
print(re.sub(slots, r"\1 -> Any:", stub.get()))
