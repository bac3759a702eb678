"""Splits a code cell into top-level statements, and finds the names that each binds and reads."""

import __future__

import ast
import functools
import hashlib
import marshal
import re
import warnings
from dataclasses import dataclass
from types import CodeType
from typing import TypeVar

from gradcheck.checks.observe import Raised
from gradcheck.errors import Unreadable

MAX_STATEMENTS = 2000
Item = TypeVar("Item")

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_NOT_PYTHON = (SyntaxError, ValueError, RecursionError, MemoryError)
_BARE_NAME = re.compile(r"(?<![.\w])[^\W\d]\w*")
# These magics only wrap ordinary code, which must still run.
_WRAPPING_MAGIC = re.compile(r"^[ \t]*%%(time|capture|prun)\b.*|%time[ \t]+", re.MULTILINE)
_STATEMENT_START = re.compile(r"^(?=def |class |import |from |@|\w+ *=)", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Statement:
    """`key` is equal for statements that differ only in layout, comments and docstring."""

    key: object
    text: str
    code: bytes = b""
    file: str = ""
    cell: str = ""
    binds: frozenset[str] = frozenset()
    alters: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    # Every global and attribute name in it.
    mentions: frozenset[str] = frozenset()
    imports: tuple[str, ...] = ()
    is_test: bool = False
    reads_later: bool = False
    error: Raised | None = None

    @property
    def libraries(self) -> set[str]:
        """What it may import, inside its functions too. Attribute names are among these."""
        packages = self.mentions & {"scipy", "sklearn"}
        return {
            *self.mentions,
            *self.imports,
            *(f"{p}.{n}" for p in packages for n in self.mentions),
        }


@functools.lru_cache(maxsize=1024)
def statements_of(source: str) -> tuple[Statement, ...]:
    """A part that is not Python becomes a statement with an `error`, and spoils no other part."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return _compile(source)
        except _NOT_PYTHON:
            source = _without_magics(source)
        try:
            return _compile(source)
        except _NOT_PYTHON:
            return tuple(_salvage(source))


def within_limit(statements: list[Item]) -> list[Item]:
    if len(statements) > MAX_STATEMENTS:
        raise Unreadable(f"the notebook has more than {MAX_STATEMENTS} top-level statements")
    return statements


def _without_magics(source: str) -> str:
    source = _WRAPPING_MAGIC.sub("", source)
    if not re.search(r"(^|=)\s*[%!?]|\?\s*$|\A\s*(^[ \t]|>>>|In \[)", source, re.MULTILINE):
        return source
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        return TransformerManager().transform_cell(source)
    except (*_NOT_PYTHON, RuntimeError):
        return source


def _salvage(source: str) -> list[Statement]:
    statements: list[Statement] = []
    decorators = ""
    for part in within_limit(_STATEMENT_START.split(source)):
        if part.startswith("@"):
            decorators += part
            continue
        try:
            statements += _compile(decorators + part)
        except _NOT_PYTHON as error:
            line = (getattr(error, "text", None) or "").strip()[:200]
            raised = Raised("SyntaxError", str(getattr(error, "msg", error)), line)
            names = re.match(r"def +(\w+)|(\w+) *=", part)
            binds = frozenset(filter(None, names.groups() if names else ()))
            statements.append(Statement(part, part, cell=source, binds=binds, error=raised))
        decorators = ""
    return statements


def _compile(source: str) -> tuple[Statement, ...]:
    file = f"<cell-{hashlib.blake2b(source.encode(), digest_size=6).hexdigest()}>"
    lines = source.encode().split(b"\n")
    return tuple(
        _statement(node, source, file, lines)
        for node in within_limit(ast.parse(source).body)
        # A name or a literal on its own line only displays something.
        if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Name | ast.Constant))
    )


def _statement(node: ast.stmt, source: str, file: str, lines: list[bytes]) -> Statement:
    decorators = getattr(node, "decorator_list", [])
    first = min(part.lineno for part in (node, *decorators))
    own = lines[first - 1 : node.end_lineno]
    # Statements that are joined by semicolons share a line.
    text = (
        own[0][node.col_offset : node.end_col_offset] if len(own) == 1 else b"\n".join(own)
    ).decode()
    if isinstance(node, _DEFINITIONS) and len(node.body) > 1 and ast.get_docstring(node, False):
        del node.body[0]
    code = compile(ast.Module([node], []), file, "exec", __future__.annotations.compiler_flag)
    mentions = frozenset(_names(code))
    binds, alters, imports = effects(node)
    reads = mentions.intersection(_BARE_NAME.findall(text))
    if isinstance(node, ast.Assign) and not alters:
        reads &= {part.id for part in ast.walk(node.value) if isinstance(part, ast.Name)}
    is_test = any("check.exercise" in ast.unparse(decorator) for decorator in decorators)
    return Statement(
        _key(code),
        text,
        marshal.dumps(code),
        file,
        source,
        frozenset(binds),
        frozenset(alters),
        frozenset() if isinstance(node, ast.Import | ast.ImportFrom) else reads,
        mentions,
        tuple(imports),
        is_test or (binds == {"check"} and "Checks" in mentions),
        reads_later=bool(re.search(r"\b(def|lambda)\b", text)),
    )


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def _key(code: CodeType) -> tuple:
    constants = [_key(c) if isinstance(c, CodeType) else c for c in code.co_consts]
    return code.co_code, code.co_names, code.co_varnames, tuple(constants)


def effects(statement: ast.stmt) -> tuple[set[str], set[str], list[str]]:
    """The names that a statement binds, those it may alter in place, and the modules it imports."""
    binds: set[str] = set()
    alters: set[str] = set()
    imports: list[str] = []
    pending: list[ast.AST] = [statement]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                binds.add(node.name)
                continue
            case ast.Lambda() | ast.comprehension():
                continue
            case ast.Import(names=aliases):
                binds.update((alias.asname or alias.name).partition(".")[0] for alias in aliases)
                imports += [alias.name for alias in aliases]
            case ast.ImportFrom(module=module, names=aliases):
                binds.update(alias.asname or alias.name for alias in aliases)
                imports += [module or "", *(f"{module}.{alias.name}" for alias in aliases)]
            case ast.Name(id=name, ctx=ast.Store()):
                binds.add(name)
            case (
                ast.Subscript(value=ast.Name(id=name), ctx=ast.Store())
                | ast.Attribute(value=ast.Name(id=name), ctx=ast.Store())
                | ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name))))
            ):
                alters.add(name)
        pending += ast.iter_child_nodes(node)
    return binds, alters, imports
