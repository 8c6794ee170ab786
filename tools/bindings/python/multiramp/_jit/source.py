"""Finds the syntax tree of a function, and makes sure that it is the one that runs."""

import ast
import dis
import functools
import linecache
import sys
import types
import warnings
import weakref
from collections.abc import Iterator
from dataclasses import dataclass

from multiramp._error import Error, SourceLocation
from multiramp._jit.liveness import Liveness

Definition = ast.FunctionDef | ast.Lambda
# Whether a call uses these depends on the imports of the file around it.
CALL_FORMS = {"LOAD_METHOD": "LOAD_ATTR"}
IGNORED = {"PUSH_NULL", "EXTENDED_ARG", "NOP"}


@dataclass(frozen=True)
class Syntax:
    body: list[ast.stmt]
    liveness: Liveness


_known: weakref.WeakKeyDictionary[types.CodeType, Syntax] = weakref.WeakKeyDictionary()


def locate(code: types.CodeType) -> SourceLocation:
    return SourceLocation(code.co_filename, code.co_firstlineno)


def _read_texts(function: types.FunctionType) -> Iterator[str]:
    file = function.__code__.co_filename
    yield "".join(linecache.getlines(file, function.__globals__))
    linecache.checkcache(file)
    yield "".join(linecache.getlines(file, function.__globals__))
    if file == "<string>" and sys.argv[:1] == ["-c"]:
        yield sys.orig_argv[-len(sys.argv)]


@functools.lru_cache(maxsize=8)
def _index_definitions(text: str) -> dict[int, list[Definition]]:
    """By their first line, which is that of the first decorator if there is one."""
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return {}
    definitions: dict[int, list[Definition]] = {}
    for node in ast.walk(tree):
        if isinstance(node, Definition):
            first = [*getattr(node, "decorator_list", []), node][0]
            definitions.setdefault(first.lineno, []).append(node)
    return definitions


def _summarize(code: types.CodeType) -> list[tuple[str, object]]:
    kept = [i for i in dis.get_instructions(code) if i.opname not in IGNORED]
    offsets = [instruction.offset for instruction in kept]
    summary: list[tuple[str, object]] = [("variables", code.co_varnames)]
    for instruction in kept:
        operand = instruction.argval
        if instruction.opcode in dis.hasjrel:
            operand = sum(offset < operand for offset in offsets)
        elif isinstance(operand, types.CodeType):
            operand = operand.co_name
        name = CALL_FORMS.get(instruction.opname, instruction.opname)
        summary.append(
            (
                name,
                repr(
                    sorted(map(repr, operand))
                    if isinstance(operand, frozenset)
                    else operand
                ),
            )
        )
    return summary


def _recompile(definition: Definition, like: types.CodeType) -> types.CodeType:
    """Compiles `definition` inside a function that has its free variables."""
    module = ast.parse(f"def outer({', '.join(like.co_freevars)}): pass")
    outer = module.body[0]
    assert isinstance(outer, ast.FunctionDef)
    if isinstance(definition, ast.Lambda):
        outer.body = [ast.copy_location(ast.Return(definition), definition)]
    else:
        outer.body = [definition]
        if definition.name not in like.co_freevars:
            outer.body.insert(
                0, ast.copy_location(ast.Global([definition.name]), outer)
            )
    with warnings.catch_warnings(action="ignore"):
        code = compile(module, like.co_filename, "exec", dont_inherit=True)
    for _ in range(2):
        code = [c for c in code.co_consts if isinstance(c, types.CodeType)][-1]
    return code


def _matches(definition: Definition, code: types.CodeType) -> bool:
    if getattr(definition, "name", "<lambda>") != code.co_name:
        return False
    # An import hook that rewrites functions, as pytest's does, adds such names.
    if not all(name.isidentifier() for name in code.co_varnames + code.co_names):
        return True
    try:
        return _summarize(_recompile(definition, code)) == _summarize(code)
    except SyntaxError:
        return False


def find_syntax(function: types.FunctionType) -> Syntax:
    code = function.__code__
    if code in _known:
        return _known[code]
    has_text = False
    for text in _read_texts(function):
        has_text |= bool(text)
        for definition in _index_definitions(text).get(code.co_firstlineno, []):
            if not _matches(definition, code):
                continue
            body: list[ast.stmt]
            if isinstance(definition, ast.Lambda):
                body = [ast.copy_location(ast.Return(definition.body), definition)]
            else:
                body = [
                    *definition.body,
                    ast.copy_location(ast.Return(None), definition),
                ]
            _known[code] = Syntax(body, Liveness(body))
            return _known[code]
    if has_text:
        message = f"the file has changed since '{code.co_name}' was defined"
    else:
        message = (
            f"the source of '{code.co_name}' is not available; define it in a file"
        )
    raise Error(message, locate(code))
