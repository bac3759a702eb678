"""The small changes to a piece of Python that undo common slips."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from typing import TypeVar

Node = TypeVar("Node", bound=ast.AST)

# A new node, the part of the old one to point at, and the kind of slip (a key of ADVICE).
Edit = tuple[ast.AST, ast.AST, str]

ADVICE = {
    "flipped_a_sign": "A sign is wrong at {}.",
    "used_wrong_operator": "The operator in {} is not the one you need.",
    "misplaced_brackets": "Check the brackets in {}: Python groups it differently from the maths.",
    "misplaced_a_term": "In {}, something is inside a call that belongs outside, or the reverse.",
    "kept_an_extra_term": "{} should not be there.",
    "swapped_the_order": "Two things in {} are the wrong way round.",
    "used_wrong_comparison": "The comparison in {} is not the one you need.",
    "used_wrong_variable": "{} is not what belongs there.",
    "used_wrong_number": "The number {} is wrong there.",
    "used_wrong_function": "{} calls the wrong function.",
    "applied_an_extra_call": "{} applies a function that is not wanted there.",
    "used_wrong_axis": "Check the axis that {} works along, and the shape that it leaves.",
    "used_wrong_index": "Check the index or the range in {}.",
    "transposed_wrongly": "{} is the wrong way round: a transpose is missing or extra.",
    "left_out_a_step": "A step is missing at {}: compare it with the formula.",
    "left_out_a_factor": "{} lacks a factor or a divisor.",
    "left_out_a_term": "{} lacks a term.",
    "confused_adding_with_assigning": "Should {} replace the old value, or add to it?",
    "indented_wrongly": "{} is indented to the wrong level.",
}

_OPERATORS: dict[type, list[type[ast.operator]]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Div, ast.MatMult, ast.Add],
    ast.Div: [ast.Mult, ast.Sub],
    ast.MatMult: [ast.Mult],
    ast.FloorDiv: [ast.Div],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
}
_COMPARISONS = [ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE]
_ALONG_AN_AXIS = ["sum", "mean", "min", "max", "argmin", "argmax"]
_FAMILIES = [
    _ALONG_AN_AXIS,
    ["std", "var"],
    ["log", "exp", "sqrt"],
    ["zeros", "ones"],
    ["hstack", "vstack"],
    ["minimum", "maximum"],
    ["dot", "outer", "multiply"],
    ["any", "all"],
]
NUMPY = "__numpy__"


def likely_edits(node: ast.AST, variables: list[str]) -> Iterator[Edit]:
    """Changes to something that is written."""
    if _is_a_size(node):
        for variable in variables:
            yield ast.Name(variable, ast.Load()), node, "used_wrong_variable"
    if isinstance(node, ast.Assign | ast.Return) and node.value:
        yield from _renamed_throughout(node, node.value, variables)
    match node:
        case ast.UnaryOp(op=ast.Invert(), operand=operand):
            yield ast.BinOp(ast.Constant(1), ast.Sub(), operand), node, "used_wrong_operator"
        case ast.BinOp():
            yield from _arithmetic(node)
        case ast.Call():
            yield from _call(node)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            yield operand, node, "flipped_a_sign"
        case ast.Compare(ops=[op]):
            for other in _COMPARISONS:
                if not isinstance(op, other):
                    yield _with(node, ops=[other()]), node, "used_wrong_comparison"
        case ast.Name(id=name, ctx=ast.Load()) if name in variables:
            for variable in variables:
                if variable != name:
                    yield _with(node, id=variable), node, "used_wrong_variable"
        case ast.Constant(value=int() | float() as number):
            for value in dict.fromkeys([number + 1, number - 1, -number, 2 * number, number / 2]):
                if value != number:
                    slip = "flipped_a_sign" if value == -number else "used_wrong_number"
                    yield _with(node, value=value), node, slip
        case ast.Attribute(value=matrix, attr="T"):
            yield matrix, node, "transposed_wrongly"
        case ast.Subscript():
            yield from ((new, node, "used_wrong_index") for new in _indexing(node))
        case ast.AugAssign(target=target, op=op, value=value):
            yield ast.Assign([target], value), node, "confused_adding_with_assigning"
            for operator in _OPERATORS.get(type(op), []):
                yield _with(node, op=operator()), node, _operator_slip(op, operator)
        case ast.Assign(targets=[ast.Name() | ast.Subscript() as target], value=value):
            yield ast.AugAssign(target, ast.Add(), value), node, "confused_adding_with_assigning"
        case ast.For(body=[*body, last]) if body:
            dedented = ast.If(ast.Constant(True), [_with(node, body=body), last], [])
            yield dedented, last, "indented_wrongly"


def additions(node: ast.expr, variables: list[str]) -> Iterator[Edit]:
    """Changes that supply something left out. There are many, so they are tried last."""
    one, two = ast.Constant(1), ast.Constant(2)
    yield ast.UnaryOp(ast.USub(), node), node, "flipped_a_sign"
    yield ast.Attribute(node, "T", ast.Load()), node, "transposed_wrongly"
    for name in ("square", "sqrt", "log", "exp", "abs", "sum"):
        function = ast.Attribute(ast.Name(NUMPY, ast.Load()), name, ast.Load())
        yield ast.Call(function, [node], []), node, "left_out_a_step"
    yield ast.BinOp(one, ast.Sub(), node), node, "left_out_a_step"
    for extra in (two, *(ast.Name(name, ast.Load()) for name in variables)):
        yield ast.BinOp(node, ast.Mult(), extra), node, "left_out_a_factor"
        yield ast.BinOp(node, ast.Div(), extra), node, "left_out_a_factor"
        yield ast.BinOp(node, ast.Add(), one if extra is two else extra), node, "left_out_a_term"


def _with(node: Node, **fields: object) -> Node:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _is_a_size(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Name(id="len")) | ast.Subscript(value=ast.Attribute(attr="shape")):
            return True
    return False


def _renamed_throughout(node: ast.AST, value: ast.expr, variables: list[str]) -> Iterator[Edit]:
    used = Counter(part.id for part in ast.walk(value) if isinstance(part, ast.Name))
    for name in (name for name in variables if used[name] > 1):
        focus = ast.copy_location(ast.Name(name), value)
        for variable in variables:
            renamed = copy.deepcopy(value)
            for part in ast.walk(renamed):
                if isinstance(part, ast.Name) and part.id == name:
                    part.id = variable
            yield _with(node, value=renamed), focus, "used_wrong_variable"


def _operator_slip(old: ast.operator, new: type) -> str:
    return "flipped_a_sign" if {type(old), new} == {ast.Add, ast.Sub} else "used_wrong_operator"


def _arithmetic(node: ast.BinOp) -> Iterator[Edit]:
    left, op, right = node.left, node.op, node.right
    yield left, right, "kept_an_extra_term"
    yield right, left, "kept_an_extra_term"
    for operator in _OPERATORS.get(type(op), []):
        yield _with(node, op=operator()), node, _operator_slip(op, operator)
    if isinstance(left, ast.BinOp):
        regrouped = ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right))
        yield regrouped, node, "misplaced_brackets"
    if isinstance(right, ast.BinOp):
        regrouped = ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
        yield regrouped, node, "misplaced_brackets"
    if isinstance(left, ast.UnaryOp):
        yield ast.UnaryOp(left.op, _with(node, left=left.operand)), node, "misplaced_brackets"
    if isinstance(left, ast.Call) and left.args:
        inside = [_with(node, left=left.args[0]), *left.args[1:]]
        yield _with(left, args=inside), node, "misplaced_a_term"
    if isinstance(right, ast.Call) and right.args:
        inside = [_with(node, right=right.args[0]), *right.args[1:]]
        yield _with(right, args=inside), node, "misplaced_a_term"
    if isinstance(op, ast.Sub | ast.Div | ast.MatMult):
        yield ast.BinOp(right, op, left), node, "swapped_the_order"


def _call(node: ast.Call) -> Iterator[Edit]:
    function, arguments = node.func, node.args
    name = getattr(function, "attr", "")
    for family in _FAMILIES:
        for other in family if name in family else ():
            if other != name:
                yield _with(node, func=_with(function, attr=other)), node, "used_wrong_function"
    if name in (*_ALONG_AN_AXIS, "std", "var", "norm", "concatenate"):
        yield _with(node, keywords=[]), node, "used_wrong_axis"
        for axis, keep in ((0, False), (1, False), (-1, False), (1, True)):
            keywords = [ast.keyword("axis", ast.Constant(axis))]
            keywords += [ast.keyword("keepdims", ast.Constant(True))] * keep
            yield _with(node, keywords=keywords), node, "used_wrong_axis"
    for n in range(1, len(arguments)):
        swapped = [*arguments[: n - 1], arguments[n], arguments[n - 1], *arguments[n + 1 :]]
        yield _with(node, args=swapped), node, "swapped_the_order"
    if getattr(function, "id", "") == "range":
        ends = [[*arguments[:-1], end] for end in _shifted(arguments[-1])]
        starts = [[ast.Constant(1), arguments[-1]], arguments[-1:], ends[1][-1:]]
        for bounds in (*ends, *starts):
            yield _with(node, args=bounds), node, "used_wrong_index"
        return
    receiver = [function.value] if isinstance(function, ast.Attribute) and not arguments else []
    for inner in (*arguments[:2], *receiver):
        yield inner, node, "applied_an_extra_call"
    if arguments and isinstance(first := arguments[0], ast.BinOp):
        for side in ("left", "right"):
            call = _with(node, args=[getattr(first, side), *arguments[1:]])
            yield _with(first, **{side: call}), node, "misplaced_a_term"
    if receiver and isinstance(first := receiver[0], ast.BinOp):
        for side in ("left", "right"):
            call = _with(node, func=_with(function, value=getattr(first, side)))
            yield _with(first, **{side: call}), node, "misplaced_a_term"


def _indexing(node: ast.Subscript) -> Iterator[ast.AST]:
    if isinstance(node.ctx, ast.Load):
        yield node.value
    index = node.slice
    parts = index.elts if isinstance(index, ast.Tuple) else [index]
    choices = [parts[::-1], [ast.Slice(), *parts]]
    for n, part in enumerate(parts):
        slices = [ast.Slice(), ast.Slice(ast.Constant(1)), ast.Slice(None, ast.Constant(-1))]
        others = slices if isinstance(part, ast.Slice) else _shifted(part)
        choices += [[*parts[:n], other, *parts[n + 1 :]] for other in others]
    for choice in choices:
        yield _with(node, slice=choice[0] if len(choice) == 1 else ast.Tuple(choice, ast.Load()))


def _shifted(index: ast.expr) -> list:
    return [ast.BinOp(index, op(), ast.Constant(1)) for op in (ast.Add, ast.Sub)]
