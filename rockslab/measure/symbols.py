"""Names the functions at a process's addresses, from its memory map and the files' symbols."""

import bisect
import functools
import re
import subprocess
from pathlib import Path

from rockslab.measure.tools import program

MAPPING = re.compile(r"^([0-9a-f]+)-([0-9a-f]+) \S+ ([0-9a-f]+) \S+ \d+ +(\S.*)$", re.MULTILINE)
FUNCTION = re.compile(r"^([0-9a-f]+) ([0-9a-f]+) [tTwWi] (.*)$", re.MULTILINE)
OPERATOR = re.compile(r"operator(\(\)|<=>|<<=?|>>=?|<=?|>=?|->| \w+(\[\])?)")
INNERMOST = re.compile(r"<[^<>()]*>|\([^<>()]*\)|\[[^\[\]]*\]")


class Symbols:
    def __init__(self, maps: str) -> None:
        self._mappings = [(int(a, 16), int(b, 16), path) for a, b, _, path in MAPPING.findall(maps)]
        self._bases: dict[str, int] = {}
        for start, _, offset, path in MAPPING.findall(maps):
            self._bases.setdefault(path, int(start, 16) - int(offset, 16))
        self.name = functools.cache(self._name)

    def _name(self, address: int) -> str:
        """A function without a symbol gets the name of its file, and never its neighbour's."""
        path = next((path for a, b, path in self._mappings if a <= address < b), "[unknown]")
        if not Path(path).is_file():
            return Path(path).name
        functions = _functions(path, Path(path).stat().st_mtime_ns)
        address -= self._bases[path]
        at = bisect.bisect_right(functions, address, key=lambda function: function[0]) - 1
        if at < 0 or address >= functions[at][1]:
            return f"[{Path(path).name}]"
        return short_name(functions[at][2])


@functools.cache
def _functions(path: str, modified_ns: int) -> list[tuple[int, int, str]]:
    """Each function's start, end and name, in order. A stripped file has only its exports."""
    command = [program("nm", "A profile"), "--demangle", "--print-size", "--defined-only", path]
    listing = subprocess.run(command, capture_output=True, text=True).stdout
    listing = listing or subprocess.run([*command, "-D"], capture_output=True, text=True).stdout
    found = [(int(at, 16), int(size, 16), name) for at, size, name in FUNCTION.findall(listing)]
    # Of aliases, the shortest name sorts last and so is the one that is found.
    return sorted(((at, at + n, name) for at, n, name in found), key=lambda f: (f[0], -len(f[2])))


def short_name(symbol: str) -> str:
    """Without its return type, template arguments, parameters and version."""
    name = symbol.partition("@")[0].replace("(anonymous namespace)::", "")
    operators = [match[0] for match in OPERATOR.finditer(name)]
    name = OPERATOR.sub("\0", name).replace(" const::", "::")
    while (shorter := INNERMOST.sub("", name)) != name:
        name = shorter
    words = [word for word in name.split() if word not in ("const", "&", "&&")] or [symbol]
    return words[-1].replace("\0", operators[0] if operators else "").replace(";", "")
