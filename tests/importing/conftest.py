import pytest


@pytest.fixture
def write(tmp_path):
    """Writes a file under the test's folder."""

    def write_(name, content, encoding="utf-8"):
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write_


@pytest.fixture
def load(mem, write):
    """Imports a text as a file."""
    return lambda content, name="orders.csv", **options: mem.imports.add(write(name, content), **options)


@pytest.fixture
def stored(mem):
    """The memories that stand."""
    return lambda: list(mem.memories(state="active"))


@pytest.fixture
def workbook(write):
    """Saves rows as XLSX, one keyword for each sheet. `edit` may change the book first."""
    import openpyxl

    def save(name="orders.xlsx", edit=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        if edit:
            edit(book)
        book.save(path := write(name, b""))
        return path

    return save
