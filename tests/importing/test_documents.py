import shutil

import docx
import pytest
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from hypothesis import given
from hypothesis import strategies as st
from reportlab.pdfbase import cidfonts, pdfmetrics
from reportlab.pdfgen.canvas import Canvas

import passdown
from passdown.importing import prose, sections

SOP = (
    "# ETCH-03 RF alarm SOP\n\n## Check\n\nLook at the cable.\n\n```\n# not a heading\n```\n\n"
    "## Reset\n\n### Soft\n\nHold the button.\n"
)


def pdf(path, *pages, font="Helvetica"):
    canvas = Canvas(str(path))
    for lines in pages:
        for at, (size, text) in enumerate(lines):
            canvas.setFont(font, size)
            canvas.drawString(70, 780 - 30 * at, text)
        canvas.showPage()
    canvas.save()
    return path


def test_markdown_is_split_on_headings_and_found_by_its_title(mem, load, stored):
    load(SOP, "rf.md")
    assert [(each.text, str(each.location)) for each in stored()] == [
        ("ETCH-03 RF alarm SOP > Check\nLook at the cable.\n\n```\n# not a heading\n```", "rf.md:3 § Check"),
        ("ETCH-03 RF alarm SOP > Reset > Soft\nHold the button.", "rf.md:13 § Reset > Soft"),
    ]
    best = mem.recall("RF alarm button", about="ETCH-03")[0].memory
    assert (best.ref, best.kind, best.thread, best.dated) == ("rf.md#Reset > Soft", "knowledge", "rf.md", False)


@pytest.mark.parametrize(
    ("text", "headings"),
    [
        (
            "Pump SOP\n\n1. Purpose\nKeep it dry.\n2. Steps\n1. Open the lid\n2. Wipe it\n3. Close it\n",
            ["1. Purpose", "2. Steps"],
        ),
        ("泵保养规程\n一、目的\n保持干燥。\n二、步骤\n1、打开盖子\n2、擦干\n", ["一、目的", "二、步骤"]),
        ("Pump SOP\n========\n\nPurpose\n-------\nKeep it dry.\n", ["Purpose"]),
        ("Pump SOP\n\nSAFETY\nWear gloves.\n", ["SAFETY"]),
        ("Keep the pump dry, clean and cool.\nCheck it, daily.\n", [None]),
    ],
)
def test_headings_in_plain_text_are_told_from_steps(load, stored, text, headings):
    load(text, "pump.txt")
    assert [each.location.section for each in stored()] == headings


@given(
    st.lists(
        st.sampled_from(["# alpha", "## beta", "", "gamma " * 200, "漏水。" * 700, "x" * 4000, "delta"]), max_size=12
    )
)
def test_sections_are_bounded_named_apart_and_lose_no_word(lines):
    found = sections.document_of("a.md", prose.markdown(lines)).sections
    bodies = [each.text.split("\n", 1)[1] for each in found]
    assert all(len(body.encode()) <= sections.LONGEST + 2 for body in bodies)
    assert len({each.name for each in found}) == len(found)
    assert all(
        word in "".join(each.text for each in found) for word in ("alpha", "beta", "delta") if word in "".join(lines)
    )
    assert [sum(body.count(word) for body in bodies) for word in ("gamma", "漏水。", "x")] == [
        "".join(lines).count(word) for word in ("gamma", "漏水。", "x")
    ]


def test_a_new_edition_retires_removed_sections_and_undo_brings_them_back(mem, load, stored):
    load(SOP, "rf.md")
    report = load(SOP.split("## Reset")[0].replace("cable", "match box"), "rf.md")
    assert (report.added, report.updated, report.retired, mem.recall("button")) == (0, 1, 1, [])
    mem.imports.undo()
    assert [each.text.splitlines()[1] for each in stored()] == ["Look at the cable.", "Hold the button."]


def test_namesakes_in_two_folders_stay_apart_however_they_are_reached(mem, write, stored, monkeypatch):
    etch, cvd = write("etch/sop.md", "# Etch\n\nVent first.\n"), write("cvd/sop.md", "# CVD\n\nPurge first.\n")
    assert [mem.imports.add(path).added for path in (etch, cvd)] == [1, 1]
    monkeypatch.chdir(etch.parent)
    assert [mem.imports.add(path).unchanged for path in ("..", "sop.md", "../cvd")] == [2, 1, 1]
    assert len(stored()) == 2


def test_a_copied_or_moved_document_is_recognised(mem, write, stored, tmp_path):
    folder = write("sops/rf.md", SOP).parent
    mem.imports.add(folder)
    assert mem.imports.add(shutil.copytree(folder, tmp_path / "copy")).unchanged == 2
    moved = folder.rename(tmp_path / "moved")
    (moved / "rf.md").write_text(SOP.replace("Hold", "Press"))
    assert (mem.imports.add(moved).updated, len(stored())) == (1, 2)


def test_another_edition_in_another_folder_is_pointed_out(load):
    load(SOP, "old/rf.md")
    assert "both now stand" in load(SOP.replace("Hold", "Press"), "new/rf.md").warnings[0]


def test_a_pdf_keeps_its_pages_and_headings(mem, write, stored):
    first = [(20, "Pump SOP"), (14, "Check"), (10, "Look at the oil level every day."), (10, "Page 1 of 3")]
    report = mem.imports.add(
        pdf(write("p.pdf", b""), first, [], [(14, "Refill"), (10, "Use clean oil from the store.")])
    )
    assert [(each.text, str(each.location)) for each in stored()] == [
        ("Pump SOP > Check\nLook at the oil level every day.", "p.pdf p.1 § Check"),
        ("Pump SOP > Refill\nUse clean oil from the store.", "p.pdf p.3 § Refill"),
    ]
    assert report.warnings == ["p.pdf: these pages have no text layer, and were left out: 2"]


def test_a_scan_is_refused_as_one(mem, write):
    with pytest.raises(passdown.InvalidInput, match=r"scan\.pdf: it has no text layer"):
        mem.imports.add(pdf(write("scan.pdf", b""), []))


def test_a_word_document_keeps_headings_lists_tables_and_tracked_insertions(mem, write, stored):
    document = docx.Document()
    document.add_heading("泵保养规程", 0)
    document.add_heading("Check", 1)
    step = document.add_paragraph("Look at the ", "List Number")
    run, inserted = step.add_run("oil")._r, OxmlElement("w:ins")
    step._p.append(inserted)
    inserted.append(run)
    document.add_heading("Limits", 1)
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "pressure", "5 bar"
    document.save(path := write("p.docx", b""))
    mem.imports.add(path)
    assert [each.text for each in stored()] == [
        "泵保养规程 > Check\n- Look at the oil",
        "泵保养规程 > Limits\npressure | 5 bar",
    ]


def test_a_word_document_says_what_its_page_shows(mem, write, stored):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "SOP-114 Rev C"
    document.add_heading("Limits", 0)
    line = document.add_paragraph("Below 1x10")
    for text in "-12":
        line.add_run(text).font.superscript = True
    line.add_run(" Torr, gap ")
    line.add_run("400").font.strike = True
    line.add_run("draft").font.hidden = True
    line.add_run("5 ")._r.append(OxmlElement("w:sym", {qn("w:font"): "Symbol", qn("w:char"): "F06D"}))
    line.add_run("m")
    table = document.add_table(3, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text, table.cell(0, 2).text = "Item", "Max"
    table.cell(1, 0).merge(table.cell(2, 0)).text = "ETCH-01"
    for row, texts in enumerate([("flow", "5"), ("power", "9")], 1):
        table.cell(row, 1).text, table.cell(row, 2).text = texts
    document.save(path := write("p.docx", b""))
    mem.imports.add(path)
    assert stored()[0].text.split("\n\n") == [
        "Limits\nSOP-114 Rev C",
        "Below 1x10^-12 Torr, gap 5 µm",
        "Item |  | Max\nETCH-01 | flow | 5\nETCH-01 | power | 9",
    ]


def test_every_part_of_a_long_table_has_its_header(load, stored):
    load("# Torques\n\n| Part | Nm |\n|---|---|\n" + "".join(f"| bolt {at} | 12 |\n" for at in range(300)), "t.md")
    assert len(stored()) > 1
    assert all(each.text.startswith("Torques\n| Part | Nm |\n|") for each in stored())
    assert sum(each.text.count("bolt") for each in stored()) == 300


def test_a_pdfs_footer_is_left_out_and_its_title_is_not_joined_to_a_heading(mem, write, stored):
    first = [(14, "Pump SOP"), (14, "1 Scope"), (10, "This covers the dry pump and its exhaust line.")]
    pages = [[*lines, (12, f"Internal - Page {at} of 2")] for at, lines in enumerate([first, [(10, "And seals.")]], 1)]
    mem.imports.add(pdf(write("p.pdf", b""), *pages))
    assert [each.text for each in stored()] == [
        "Pump SOP > 1 Scope\nThis covers the dry pump and its exhaust line.",
        "Pump SOP > 1 Scope\nAnd seals.",
    ]


def test_a_chinese_word_broken_at_a_pdfs_margin_is_whole_again(mem, write, stored):
    pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("STSong-Light"))
    lines = ["每次打开腔体之前都要先关闭射频电源并且确认压力已经回到常压再检查密", "封圈", "戴好手套"]
    mem.imports.add(pdf(write("p.pdf", b""), [(10, line) for line in lines], font="STSong-Light"))
    assert stored()[0].text.endswith("检查密封圈\n戴好手套")


def test_a_power_of_ten_in_a_pdf_is_no_subtraction(mem, write, stored):
    canvas = Canvas(str(path := write("p.pdf", b"")))
    text = canvas.beginText(70, 700)
    for size, rise, words in [(10, 0, "The base pressure is 5x10"), (7, 4, "-7"), (10, 0, " Torr.")]:
        text.setFont("Helvetica", size)
        text.setRise(rise)
        text.textOut(words)
    canvas.drawText(text)
    canvas.save()
    mem.imports.add(path)
    assert stored()[0].text.endswith("5x10^-7 Torr.")
