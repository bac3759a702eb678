"""What a statement does to the names around it."""

import ast
from dataclasses import dataclass, field

_FILLING_METHODS = ("append", "extend", "insert", "update")


@dataclass
class Effects:
    """`fills` are given new contents, as by `a[0] = 1`. `alters` adds those that only may be."""

    binds: set[str] = field(default_factory=set)
    fills: set[str] = field(default_factory=set)
    alters: set[str] = field(default_factory=set)
    imports: list[str] = field(default_factory=list)
    calls: bool = False


def effects(statement: ast.stmt) -> Effects:
    """The effects of running it, which leave out whatever the functions that it defines may do."""
    found = Effects()
    pending: list[ast.AST] = [statement]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                found.binds.add(node.name)
                continue
            case ast.Lambda():
                continue
            case ast.comprehension():
                pending += [node.iter, *node.ifs]
                continue
            case ast.Import(names=aliases):
                found.binds.update((one.asname or one.name).partition(".")[0] for one in aliases)
                found.imports += [alias.name for alias in aliases]
            case ast.ImportFrom(module=module, names=aliases):
                found.binds.update(alias.asname or alias.name for alias in aliases)
                found.imports += [module or "", *(f"{module}.{alias.name}" for alias in aliases)]
            case ast.Name(id=name, ctx=ast.Store()):
                found.binds.add(name)
            case ast.Name(id=name, ctx=ast.Del()):
                found.alters.add(name)
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                found.fills.update(_owner(node))
            case ast.Expr(value=ast.Call(func=ast.Attribute(attr=method) as function)):
                kind = found.fills if method in _FILLING_METHODS else found.alters
                kind.update(_owner(function))
            case ast.Call():
                found.calls = True
        pending += ast.iter_child_nodes(node)
    found.alters |= found.fills
    return found


def _owner(node: ast.expr) -> list[str]:
    """`a`, for `a[0].b`."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return [node.id] if isinstance(node, ast.Name) else []
