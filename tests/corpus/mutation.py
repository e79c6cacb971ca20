"""Making mutants: programs that differ from a right one by one slip.

A line that ends in `# free` is left alone. It holds a choice that the algorithm leaves open, such as a schedule.
"""

import ast
import copy
from random import Random

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult], ast.Sub: [ast.Add], ast.Mult: [ast.Add, ast.Div], ast.Div: [ast.Mult],
    ast.And: [ast.Or], ast.Or: [ast.And], ast.Lt: [ast.Gt], ast.LtE: [ast.Gt], ast.Gt: [ast.Lt], ast.GtE: [ast.Lt],
    ast.Eq: [ast.NotEq, ast.LtE], ast.Is: [ast.IsNot], ast.IsNot: [ast.Is],
}  # fmt: skip
FUNCTIONS = {
    "max": ["min", "sum"], "amax": ["amin", "argmax"], "argmax": ["argmin"], "sum": ["max"], "mean": ["sum", "max"],
    "random": ["randn"], "rand": ["randn"], "ones": ["zeros"],
}  # fmt: skip


def mutants(program, most=None):
    """Gives a program's mutants or, with `most`, a sample of them that is always the same."""
    tree = ast.parse(program.source)
    free = {number for number, line in enumerate(program.source.splitlines(), 1) if line.endswith("# free")}
    changes = [
        (holder, field, index, other)
        for function in ast.walk(tree)
        if isinstance(function, ast.FunctionDef)
        for holder, field, index, node in _places(function)
        if node.lineno not in free
        for other in _slips(node, function)
    ]
    Random(program.name).shuffle(changes)
    sources = dict.fromkeys([ast.unparse(tree)])
    for holder, field, index, other in changes:
        if most is not None and len(sources) > most:
            break
        usual = getattr(holder, field)
        setattr(holder, field, other if index is None else [*usual[:index], other, *usual[index + 1 :]])
        sources[ast.unparse(ast.fix_missing_locations(tree))] = None
        setattr(holder, field, usual)
    return [program._replace(source=source + "\n") for source in list(sources)[1:]]


def _places(holder):
    for field, value in ast.iter_fields(holder):
        if isinstance(holder, ast.FunctionDef) and field != "body":
            continue
        for index, node in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(node, ast.AST) and not isinstance(node, ast.FunctionDef):
                yield from [(holder, field, index, node)] * isinstance(node, ast.expr | ast.stmt)
                yield from _places(node)


def _but(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _slips(node, function):
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        yield from (_but(node, op=other()) for other in OPERATORS.get(type(node.op), []))
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Break):
        yield ast.Pass()
    match node:
        case ast.BinOp(left=left, right=right):
            yield from (left, right)
            if isinstance(right, ast.BinOp):  # the brackets are left out
                yield ast.BinOp(_but(node, right=right.left), right.op, right.right)
        case ast.AugAssign(target=target, value=value):
            yield ast.Assign([target], value)
        case ast.BoolOp(values=values):
            yield from values
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Compare(left=left, ops=[operator]):
            yield from (_but(node, ops=[other()]) for other in OPERATORS.get(type(operator), []))
            yield from [ast.UnaryOp(ast.Not(), left)] * isinstance(operator, ast.Is)
        case ast.IfExp(body=body, orelse=orelse):
            yield from (body, orelse, _but(node, body=orelse, orelse=body))
        case ast.If():
            yield from (_but(node, test=ast.Constant(always)) for always in (True, False))
        case ast.Constant(value=value) if type(value) in (int, float):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Call(func=ast.Name(id=name)):
            yield from (_but(node, func=ast.Name(other)) for other in FUNCTIONS.get(name, []))
        case ast.Call(func=ast.Attribute(attr=name)):
            yield from (_but(node, func=_but(node.func, attr=other)) for other in FUNCTIONS.get(name, []))
        case ast.Name(id=name, ctx=ast.Load()) if name in (names := _variables(function)):
            place = names.index(name)  # variables that are introduced together are the ones that get mixed up
            yield from (ast.Name(other) for other in names[max(place - 3, 0) : place + 4] if other != name)
            yield from [ast.Constant(0.9)] * (name in ("alpha", "gamma", "epsilon", "eps", "lr", "discount_factor"))


def _variables(function):
    stored = [each for each in ast.walk(function) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)]
    stored.sort(key=lambda each: (each.lineno, each.col_offset))
    names = [*(each.arg for each in function.args.args), *(each.id for each in stored)]
    return [name for name in dict.fromkeys(names) if name not in ("self", "_")]
