import pytest

import passdown


@pytest.fixture
def with_pack(tmp_path, open_store):
    def open_(text):
        (tmp_path / "pack").mkdir()
        (tmp_path / "pack" / "pack.toml").write_text(text, encoding="utf-8")
        return open_store(pack=str(tmp_path / "pack"))

    return open_


def test_a_pack_sets_the_shift_the_words_and_another_language(with_pack):
    mem = with_pack(
        'extends = "fab"\n[brief]\nshift_hours = 8\nopen = ["offen"]\n'
        '[brief.text.de]\nnames = ["Deutsch"]\ntitle = "Übergabe ab $since"\nopen = "Noch offen"'
    )
    mem.remember("ETCH-03 Pumpe offen", at="2025-07-01", ref="A-1")
    text = mem.brief(language="deutsch").text
    assert text.startswith("Übergabe ab 2025-07-23 02:00")
    assert "Noch offen\n  - 2025-07-01 Pumpe offen [A-1]" in text


def test_a_pack_that_says_nothing_of_briefs_still_gets_one(with_pack):
    mem = with_pack("")
    mem.remember("pump down, waiting for parts", about="P1")
    assert "P1\n  Still open" in mem.brief().text


@pytest.mark.parametrize(
    "line", ["shift_hours = 0", 'shift_hours = "8"', "open = [1]", "text = 3", "text.en.title = 3"]
)
def test_a_malformed_pack_is_named(with_pack, line):
    with pytest.raises(passdown.InvalidInput, match=rf"brief\.{line.split()[0]} must"):
        with_pack(f"[brief]\n{line}").brief()
