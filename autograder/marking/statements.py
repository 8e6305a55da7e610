"""A cell's top-level statements, with the names that each gives a value to and the names that it needs."""

import ast
import re
import symtable
import threading
import warnings
from dataclasses import dataclass
from functools import lru_cache

_TIMING = re.compile(r"\A\s*%%(?:time|capture)\b.*|^%time +", re.MULTILINE)
_MAGIC = re.compile(r"^([ \t]*)(?:[%!?].*|[\w.]+\?+|\w+ *= *[%!].*)$", re.MULTILINE)
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_PARSER = threading.Lock()  # In early Python 3.11 and 3.12, two threads in ast.parse can raise SystemError.

# Parsing a student's code warns of things like invalid escapes, which are no concern of the instructor's.
warnings.filterwarnings("ignore", module="<cell>")


@dataclass(frozen=True)
class Statement:
    """It `defines` names by def, class or import; it `changes` them in any other way."""

    source: str
    defines: frozenset[str]
    changes: frozenset[str]
    needs: frozenset[str]


@lru_cache(maxsize=256)
def statements(source: str) -> tuple[Statement, ...]:
    """A cell that Python cannot parse, magics aside, has none: in a notebook none of it would have run."""
    for text in (source, _MAGIC.sub(r"\1pass", _TIMING.sub("", source))):
        try:
            with _PARSER:
                body = ast.parse(text, "<cell>").body
            return tuple(map(_statement, body))
        except _UNPARSABLE:
            continue
    return ()


def syntax_error(source: str) -> SyntaxError | None:
    try:
        compile(_MAGIC.sub(r"\1pass", source), "<cell>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return error
    except _UNPARSABLE:
        pass
    return None


def _statement(node: ast.stmt) -> Statement:
    source = ast.unparse(node)
    top = symtable.symtable(source, "<cell>", "exec")
    defines = {s.get_name() for s in top.get_symbols() if s.is_imported() or s.is_namespace()}
    changes = {s.get_name() for s in top.get_symbols() if s.is_assigned()} - defines
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        defines.add("*")
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        changes |= {name for inner in ast.walk(node) if (name := _changed_in_place(inner))}
    tables, needs = [top], set()
    for table in tables:
        tables += table.get_children()
        needs |= {s.get_name() for s in table.get_symbols() if s.is_referenced() and (table is top or s.is_global())}
    return Statement(source, frozenset(defines), frozenset(changes), frozenset(needs))


def _changed_in_place(node: ast.AST) -> str | None:
    """`table` in `table["a"] = 1` or `table.update(...)`."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and isinstance(node.value.func, ast.Attribute):
        node = node.value.func
    elif not (isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store)):
        return None
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None
