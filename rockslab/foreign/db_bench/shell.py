"""Reads a pasted command line as a shell would, as far as that takes no running of anything."""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from rockslab.common.errors import SpecError

UNKNOWN = "\0"
"""Stands in a word for what only a shell could supply."""

# What word processors, wikis and chats make of a command.
RETYPED = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "\xa0": " ", "\u200b": ""})  # noqa: RUF001
DASHES = re.compile(r"(?<!\S)[–—−]+(?=[A-Za-z])")
CONTINUATION = re.compile(r"\\[ \t]*\n(?:[>+](?= ))?|\n\s*(?=--?[A-Za-z][\w-]*(?:=|\s|$))")
ROOT_PROMPT = re.compile(r"\A\s*# (?=\S*db_bench\s+-.*\s*\Z)")

PARENS = r"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)"
EXPANSION = re.compile(rf"\${PARENS}|\$\{{[^}}]*\}}|\$\w+|`[^`]*`")
PIECE = rf"""{EXPANSION.pattern}|'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s;&|<>'"]"""
TOKEN = re.compile(
    rf"""(?P<comment>\#.*)|(?P<redirect>(?:\d*|&)(?:>>?|<)&?[ \t]*(?:{PIECE})*+)"""
    rf"""|(?P<end>[;&|\n]+)|(?P<word>(?:{PIECE})++)|(?P<quote>['"])"""
)
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)

OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    ast.Mod: operator.mod,
    ast.LShift: lambda a, b: a << min(b, 64),
    ast.RShift: operator.rshift,
    ast.Pow: lambda a, b: int(a ** min(b, 64)),
}


@dataclass
class Invocation:
    arguments: list[str] = field(default_factory=list)
    prefix: list[str] = field(default_factory=list)
    """The words before the program: a prompt, `time`, `numactl` and so on."""
    environment: dict[str, str] = field(default_factory=dict)
    unresolved: list[str] = field(default_factory=list)
    """The expansions that need a shell."""


def is_program(word: str) -> bool:
    return bool(re.fullmatch(r"(?!-)(\S*[/$#%\0])?db_bench[\w.-]*", word))


def read_invocation(text: str) -> Invocation:
    """The one call of db_bench in the text. Flags alone count as one."""
    text = DASHES.sub("--", text.translate(RETYPED).replace("\r\n", "\n")).strip()
    if re.fullmatch(r"`[^`]*`", text):
        text = text[1:-1]
    text = re.sub(r"^[ \t]*```\w*[ \t]*$", "", text, flags=re.MULTILINE)
    text = ROOT_PROMPT.sub("", CONTINUATION.sub(lambda m: "" if m[0][0] == "\\" else " ", text))
    shell, found = _Shell(), []
    for raw in _commands(f"db_bench {text}" if text.startswith("-") else text):
        if invocation := shell.read(raw):
            found.append(invocation)
    if len(found) != 1:
        raise SpecError(f"Expected one call of db_bench with flags, and found {len(found)}.")
    return found[0]


def _commands(text: str) -> Iterator[list[str]]:
    words: list[str] = []
    for token in TOKEN.finditer(text + "\n"):
        if token["quote"]:
            raise SpecError(f"The command has a {token[0]} that is never closed.")
        if token["word"]:
            words.append(token[0])
        elif token["end"] and words:
            yield words
            words = []


class _Shell:
    def __init__(self) -> None:
        self.variables: dict[str, str] = {}
        self.exported: dict[str, str] = {}
        self.needs: dict[str, list[str]] = {}
        """For each variable, the expansions in it that need a shell."""
        self.unresolved: list[str] = []

    def read(self, raw: list[str]) -> Invocation | None:
        """Carries out a command's assignments. Returns it if it calls db_bench."""
        found = Invocation()
        at = next(
            (i for i, word in enumerate(raw) if self._calls_program(word, raw[i + 1 :])), None
        )
        for word in raw[:at]:
            self.unresolved = []
            if assignment := ASSIGNMENT.fullmatch(word):
                name, value = assignment[1], self._expand(assignment[2])
                if at is not None or raw[0] == "export":
                    (self.exported if at is None else found.environment)[name] = value
                if at is None:
                    self.variables[name], self.needs[name] = value, self.unresolved
            else:
                found.prefix.append(word)
        if at is None:
            if "for" in raw[:-1]:
                self.variables.pop(raw[raw.index("for") + 1], None)
            return None
        self.unresolved = found.unresolved
        for word in raw[at + 1 :]:
            whole = EXPANSION.fullmatch(word)  # a variable that holds several flags
            found.arguments += self._expand(word).split() if whole else [self._expand(word)]
        found.environment = self.exported | found.environment
        return found

    def _calls_program(self, word: str, rest: list[str]) -> bool:
        self.unresolved = []
        program = is_program(self._expand(word)) and not ASSIGNMENT.fullmatch(word)
        return program and bool(rest) and rest[0].lstrip("\"'").startswith(("-", "$"))

    def _expand(self, word: str) -> str:
        def piece(match: re.Match[str]) -> str:
            text = match[0]
            if len(text) == 1:
                return text
            if text[0] == '"':
                return EXPANSION.sub(lambda inner: self._value(inner[0]), text[1:-1])
            return (
                text[1:-1] if text[0] == "'" else text[1] if text[0] == "\\" else self._value(text)
            )

        expanded = re.sub(PIECE, piece, word)
        if len(expanded) > 100_000:
            raise SpecError("A variable in the command grows past 100,000 characters.")
        return expanded

    def _value(self, expansion: str) -> str:
        if plain := re.fullmatch(r"\$\{?(\w+)(?::?[-=]([^}$`]*))?\}?", expansion):
            name, default = plain.groups()
            if name in self.variables or default is not None:
                self.unresolved += self.needs.get(name, [])
                return self.variables.get(name, default)
        elif expansion.startswith("$(("):
            try:
                formula = re.sub(r"[${}]", "", expansion[1:])
                return str(self._compute(ast.parse(formula, mode="eval").body))
            except (SyntaxError, ValueError, KeyError, ArithmeticError, RecursionError):
                pass
        self.unresolved.append(expansion)
        return UNKNOWN

    def _compute(self, node: ast.expr) -> int:
        match node:
            case ast.Constant(value=int(number)):
                result = number
            case ast.Name(id=name):
                result = int(self.variables[name])
            case ast.UnaryOp(op=ast.USub()):
                result = -self._compute(node.operand)
            case ast.BinOp():
                result = OPERATORS[type(node.op)](
                    self._compute(node.left), self._compute(node.right)
                )
            case _:
                raise ValueError
        if abs(result) >= 2**63:
            raise OverflowError
        return result
