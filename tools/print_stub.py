"""Print the extension's typed stub. `make format` stores it, and `make lint` compares."""

from nanobind.stubgen import StubGen

from rockslab.rocksdb import _native

stub = StubGen(_native, include_private=True)
stub.put(_native)
print('"""Generated from the extension by `make format`."""\n')
print(stub.get())
