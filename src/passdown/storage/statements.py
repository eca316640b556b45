"""Core statements, compiled once for a dialect and then run straight on its driver.

Every column is plain text or a number, so SQLAlchemy's own execution would convert nothing, and costs several
times what a look-up by key does.
"""

from collections import namedtuple
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Dialect, Executable, Select, bindparam
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql import visitors
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

Row = Any
"""A result row, whose columns are attributes."""


def mine(table: Any) -> ColumnElement[bool]:
    """The condition that every statement has: rows of the transaction's tenant."""
    return table.c.tenant == bindparam("the_tenant")  # type: ignore[no-any-return]


def among(column: ColumnElement[Any]) -> ColumnElement[bool]:
    """The condition that `Transaction.among` fills in: one parameter, however many values there are.

    A select may be run once for each value, so it must not order, limit or aggregate.
    """
    return _Among(column, bindparam("the_values"))


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among, "sqlite")
def _in_json(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    return "{} IN (SELECT value FROM json_each({}))".format(*(compiler.process(e, **options) for e in element.clauses))


@compiles(_Among)
def _in_array(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(each, **options) for each in element.clauses)
    return f"{column} = wanted.value" if isinstance(compiler.statement, Select) else f"{column} = ANY({values})"


class Prepared(NamedTuple):
    sql: str
    constants: dict[str, Any]
    """The values that the statement itself holds, such as a limit."""
    row: Callable[[Sequence[Any]], Row] | None
    """None if it returns no rows."""


def prepare(statement: Executable, dialect: Dialect) -> Prepared:
    compiled = statement.compile(dialect=dialect)  # type: ignore[attr-defined]
    constants = {name: each.value for each, name in compiled.bind_names.items() if not each.required}
    if not isinstance(statement, Select):
        return Prepared(str(compiled), constants, None)
    record = namedtuple("record", statement.selected_columns.keys(), rename=True)  # type: ignore[misc]
    sql = str(compiled)
    listed = next((each for each in visitors.iterate(statement) if isinstance(each, _Among)), None)
    if listed is not None and dialect.name == "postgresql":
        # One look-up for each value. Given `= ANY`, the planner often prefers to scan the whole tenant.
        kind = next(iter(listed.clauses)).type.compile(dialect)
        sql = (
            f"SELECT found.* FROM unnest(%(the_values)s::{kind}[]) AS wanted(value), LATERAL ({sql} OFFSET 0) AS found"
        )
    return Prepared(sql, constants, partial(tuple.__new__, record))
