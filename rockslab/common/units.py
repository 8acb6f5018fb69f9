"""Sizes and times, as people type and read them."""

import math
import re

from rockslab.common.errors import SpecError

KIB, MIB, GIB = 2**10, 2**20, 2**30

SIZE = re.compile(r"\s*(\d[\d_]*(?:\.\d+)?)\s*(?:([KMGT])(iB|B)?|B)?\s*", re.IGNORECASE)


def parse_size(size: object) -> object:
    """Bytes from "64MiB" or "64M". What is not text is left for the caller to check."""
    if not isinstance(size, str):
        return size
    match = SIZE.fullmatch(size)
    if not match:
        raise SpecError(f"{size!r} is not a size; write bytes, or a size such as '64MiB'")
    number, prefix, suffix = match.groups(default="")
    power = " KMGT".index(prefix.upper() or " ")
    if suffix.upper() == "B":
        raise SpecError(
            f"{size!r} could be decimal or binary; write '{number}{prefix.upper()}iB', "
            f"or {round(float(number) * 1000**power):_} for decimal"
        )
    return round(float(number) * 1024**power) if "." in number else int(number) * 1024**power


def significant(number: float, digits: int = 3) -> str:
    """1234.5 as "1,230" and 0.012345 as "0.0123"; never in exponent form."""
    if number == 0 or not math.isfinite(number):
        return "–" if math.isnan(number) else f"{number:.0f}"
    rounded = float(f"{number:.{digits}g}")
    decimals = digits - 1 - math.floor(math.log10(abs(rounded)))
    return f"{rounded:,.{max(decimals, 0)}f}"


def _in_best_unit(number: float, units: dict[str, float], trim: bool, digits: int) -> str:
    if math.isnan(number):
        return "–"
    fitting = [unit for unit, size in units.items() if abs(number) >= size * 0.9995]
    unit = fitting[-1] if fitting else next(iter(units))
    text = significant(number / units[unit], digits)
    if "." in text and (trim or (units[unit] == 1 and number == round(number))):
        text = text.rstrip("0").rstrip(".")
    return f"{text} {unit}".strip()


def format_bytes(size: float, trim: bool = True, digits: int = 3) -> str:
    return _in_best_unit(
        size, {"B": 1, "KiB": KIB, "MiB": MIB, "GiB": GIB, "TiB": 2**40}, trim, digits
    )


def format_ns(time_ns: float, trim: bool = False, digits: int = 3) -> str:
    return _in_best_unit(time_ns, {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}, trim, digits)


def format_count(count: float, trim: bool = False, digits: int = 3) -> str:
    return _in_best_unit(count, {"": 1, "k": 1e3, "M": 1e6, "G": 1e9}, trim, digits)


def format_duration(seconds: float) -> str:
    """A wait, as roughly as a person needs it."""
    if seconds < 180:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def format_metric(name: str, value: float, exact: bool = False) -> str:
    """A value in the unit that its metric's name ends with.

    It has three digits or, if `exact`, as for a tick, up to six and no trailing zeros.
    """
    digits = 6 if exact else 3
    if math.isnan(value):
        return "–"
    if name.endswith("bytes_per_s"):
        return f"{format_bytes(value, exact, digits)}/s"
    if name.endswith("_per_s"):
        text = format_count(value, exact, digits)
        return f"{text}/s"
    if name.endswith(("_ns", "_nanos")):
        return format_ns(value, exact, digits)
    if name.endswith("_s"):
        return format_ns(value * 1e9, exact, digits) if value else "0 s"
    if name.endswith("_bytes"):
        return format_bytes(value, exact, digits)
    if name.endswith("share"):
        return f"{significant(value * 100)}%"
    if name.endswith(("ratio", "_amp")):
        return f"{significant(value)}×"
    return format_count(value, exact, digits)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
