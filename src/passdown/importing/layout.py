"""Guessing what a table holds, and the role of each column, from its headers and its values."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from passdown.importing import dates
from passdown.importing.headers import TEXTS, identity
from passdown.importing.options import Options, Unsettled
from passdown.importing.tables import Column, Table
from passdown.text.vocabulary import Vocabulary

_SEVERAL = ("text", "about", "meta", "skip", "id")
_CODE = re.compile(r"[A-Za-z]{1,12}[-_ ]?\d[\w-]*")
_PROSE = 4
"""Words in the average cell of a column that is text whatever its header."""
_REVISIONS = 3
"""Dated values per parameter, on average, above which a sheet is a log of readings."""


@dataclass(frozen=True)
class Layout:
    kind: str
    roles: dict[str, list[Column]]

    def one(self, role: str) -> Column | None:
        return next(iter(self.roles.get(role, ())), None)

    def all(self, *roles: str) -> list[Column]:
        return [column for role in roles for column in self.roles.get(role, ())]

    def shown(self) -> dict[str, list[str]]:
        return {role: [column.name for column in columns] for role, columns in self.roles.items() if columns}


def layout_of(table: Table, options: Options, vocabulary: Vocabulary) -> Layout:
    guess = _Guess(table, options, vocabulary)
    guess.take("asset", guess.named("asset") or guess.holding("asset") or guess.other_assets())
    kind = options.kind or ("specs" if guess.is_specs() else "orders")
    if kind == "specs":
        guess.specs()
    else:
        guess.orders()
    order = ("id", "date", "time", "asset", "text", "attribute", "value", "unit", "valid_from", "valid_to")
    return Layout(
        kind, {role: guess.roles[role] for role in dict.fromkeys([*order, *guess.roles]) if role in guess.roles}
    )


class _Guess:
    def __init__(self, table: Table, options: Options, vocabulary: Vocabulary) -> None:
        self.table, self.vocabulary = table, vocabulary
        self.roles: dict[str, list[Column]] = {}
        for role, names in options.mapped().items():
            self.roles[role] = [column for name in names for column in _find(table, name)]
            if len(self.roles[role]) > 1 and role not in (*_SEVERAL, "value"):
                raise Unsettled(f"only one column can be the {role}")

    @property
    def free(self) -> list[Column]:
        taken = {column for columns in self.roles.values() for column in columns}
        # A spreadsheet's empty margin has neither a header nor cells.
        return [each for each in self.table.columns if each not in taken and (each.sample or not _unnamed(each))]

    def take(self, role: str, columns: list[Column]) -> None:
        """Unless the caller has said which columns have the role."""
        self.roles.setdefault(role, columns if role in _SEVERAL and role != "id" else columns[:1])

    def named(self, *senses: str) -> list[Column]:
        """The free columns with one of these senses, best first, whatever their order in the file."""
        found = [column for column in self.free if column.means(*senses)]
        ranks = {
            each: min((each.header.senses[s], at) for at, s in enumerate(senses) if each.means(s)) for each in found
        }
        return sorted(found, key=lambda column: (not column.sample, ranks[column], identity(column.name)))

    def holding(self, role: str) -> list[Column]:
        """The free columns whose cells are the kind of ID that the pack gives this role."""
        return [column for column in self.free if self.table.words.id_kinds.get(self._id_kind(column) or "") == role]

    def other_assets(self) -> list[Column]:
        if named := [each for each in self.named("other_asset") if each.wordiness < 3 and not self._is_units(each)]:
            return named
        return [
            column
            for column in self.free
            if not column.header.senses
            and self._is_codes(column)
            and not _is_unique(column)
            and not self._has_role(column)
        ]

    def is_specs(self) -> bool:
        if self.roles.keys() & {"attribute", "value", "valid_from"} and not self.roles.get("date"):
            return True
        if self.roles.get("text") or self.roles.get("date") or self.named("lot", "reading") or self.holding("lot"):
            return False
        dated = [each for each in self.free if each.holds_dates and not each.means("valid_from", "valid_to")]
        asset = next(iter(self.roles["asset"]), None)
        if (attribute := self.named("attribute")) and self.named("spec", "value", "limit") and asset:
            if not dated or self.named("spec", "valid_from"):
                return True
            timed = any(day.hour for cell in dated[0].sample for day in dates.readings(cell).values())
            pairs = set(zip(asset.sample, attribute[0].sample, strict=False))
            return not timed and len(asset.sample) <= _REVISIONS * len(pairs)
        revised = bool(self.named("valid_from"))
        if not asset or self.roles.get("id") or self.named("id") or self.holding("id"):
            return False
        if not revised and (any(_rank(each) < 1000 for each in dated) or len(asset.counts) < len(asset.sample)):
            return False
        texts = [each for each in self._texts() if not each.means("note")]
        with_units = [each for each in self.free if each.header.unit and each.holds_numbers]
        if texts:
            return len(with_units) > 1 and not any(each.means("problem", "cause", "action") for each in texts)
        return any(each.holds_numbers or each.means("code", "label") or self._is_quantities(each) for each in self.free)

    def specs(self) -> None:
        if not self.roles["asset"]:
            self.roles["asset"] = [each for each in self.free if not each.means("attribute", "row_number")][:1]
            if not self.roles["asset"] or self.roles["asset"][0].holds_numbers:
                raise Unsettled("no column says whose specs these are; name it with --map asset=COLUMN")
        if "date" in self.roles:
            self.roles.setdefault("valid_from", self.roles.pop("date"))
        self.take("valid_to", [each for each in self.named("valid_to") if each.holds_dates or not each.sample])
        starts = [each for each in self.named("valid_from") if each.holds_dates or not each.holds_numbers]
        self.take("valid_from", starts or [each for each in self._dates() if _rank(each) < 1000])
        self.take("skip", self.named("row_number"))
        if self.roles.get("attribute") or self.roles.get("value") or self.named("spec", "value", "limit"):
            self.take("attribute", self.named("attribute"))
        if self.roles.get("attribute"):
            self.take("unit", self.named("unit"))
            self.take("value", self.named("spec") or self.named("value"))
        else:
            self.take("value", self.free)
        self.roles["meta"] = [*self.roles.get("meta", []), *self.free]

    def orders(self) -> None:
        self.take("id", self._ids())
        unread = [each for each in self.named("date") if each.header.senses["date"] < 3 and not each.holds_times]
        self.take("date", self._dates() or unread)
        self.take("time", [each for each in self.named("time") if each.holds_times and _rank(each) < 1000])
        self.take("text", self._texts())
        if not self.roles["text"] and not any(each.holds_numbers and each.header.unit for each in self.free):
            worded = [each for each in self.free if each.wordiness >= 1.5 and not each.header.senses]
            self.roles["text"] = sorted(worded, key=lambda column: -column.wordiness)[:1]
        self.roles["text"].sort(key=_place_in_text)
        bearing = [
            each
            for each in self.free
            if each.means("lot", "about", "asset")
            or (self._id_kind(each) and not each.means("label", "row_number") and each not in self.holding("label"))
        ]
        self.take("about", sorted(bearing, key=lambda column: identity(column.name)))
        self.roles["meta"] = [*self.roles.get("meta", []), *self.free]

    def _ids(self) -> list[Column]:
        # A column headed "Job" or "Incident" may hold a sentence or a category.
        named = [
            each
            for each in self.named("id") + self.named("bare_id")
            if each.share(re.search(r"\d", cell) and cell.count(" ") < 2 for cell in each.sample) > 0.5
            or (each.means("bare_id") and _is_unique(each) and each.wordiness < _PROSE)
        ]
        unnamed = [each for each in self.free if not each.header.senses and not self._has_role(each)]
        unique = [each for each in unnamed if self._is_codes(each) and _is_unique(each) and len(each.sample) > 2]
        return named or self.holding("id") or (unique if self.roles["asset"] or len(unique) > 1 else [])

    def _dates(self) -> list[Column]:
        found = [each for each in self.free if each.holds_dates]
        return sorted(found, key=lambda column: (_rank(column), identity(column.name)))

    def _texts(self) -> list[Column]:
        worded = [each for each in self.free if not (each.holds_numbers or each.holds_dates or each.holds_times)]
        return [
            each
            for each in worded
            if each.means(*TEXTS)
            or (each.means("id") and each.wordiness >= 2)
            or (each.wordiness >= _PROSE and not each.header.senses and len(each.counts) > len(each.sample) / 10)
        ]

    def _id_kind(self, column: Column) -> str | None:
        kinds = Counter(self.vocabulary.kind_of(cell) for cell in column.sample[:200] if len(cell) < 100)
        return next((kind for kind, count in kinds.items() if count > 0.7 * len(column.sample[:200])), None)

    def _has_role(self, column: Column) -> bool:
        return self._id_kind(column) in self.table.words.id_kinds

    def _is_codes(self, column: Column) -> bool:
        return column.share(len(cell) < 60 and _CODE.fullmatch(cell) for cell in column.sample) > 0.8

    def _is_units(self, column: Column) -> bool:
        return column.means("unit") and column.share(map(self.table.words.is_unit, column.sample)) > 0.3

    def _is_quantities(self, column: Column) -> bool:
        return column.share(re.match(r"[-+<>≤≥±]?\d[\d.,]{0,20} ?\D{1,10}$", cell) for cell in column.sample) > 0.5


def _find(table: Table, name: str) -> list[Column]:
    """The column with this header or number, or the columns of a list with commas."""
    by_name = defaultdict(list)
    for column in table.columns:
        by_name[identity(column.name)].append(column)
    if found := by_name.get(identity(name)) or [c for c in table.columns if identity(c.header.bare) == identity(name)]:
        return found[:1]
    if name.isascii() and name.isdigit() and 1 <= int(name) <= len(table.columns):
        return [table.columns[int(name) - 1]]
    if len(parts := re.split("[,，+]", name)) > 1:
        return [column for part in parts for column in _find(table, part.strip())]
    raise Unsettled(f"it has no column {name!r}; it has {_listed(table.columns)}")


def _listed(columns: Iterable[Column]) -> str:
    return ", ".join(column.name for column in columns)


def _rank(column: Column) -> int:
    """How good a name for the day that something happened."""
    senses = column.header.senses
    return min(senses.get("date", 999 + 1000 * column.means("time")), senses.get("time", 9999) + 50, 1999)


def _place_in_text(column: Column) -> tuple[int, int, str]:
    place = min(((at, column.header.senses[s]) for at, s in enumerate(TEXTS) if column.means(s)), default=(1, 9999))
    return *place, identity(column.name)


def _is_unique(column: Column) -> bool:
    return bool(column.sample) and len(column.counts) == len(column.sample)


def _unnamed(column: Column) -> bool:
    return column.name == f"column {column.index + 1}"
