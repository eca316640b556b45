import pytest

import passdown
from passdown import packs


def pack_of(tmp_path, text, encoding="utf-8"):
    (tmp_path / "pack.toml").write_text(text, encoding=encoding)
    return packs.load(tmp_path)


def test_a_pack_adds_to_the_one_that_it_extends(tmp_path):
    pack = pack_of(tmp_path, "extends = 'general'\nsynonyms = [['泵', 'donk']]\n[ids]\ntruck = 'T\\d'", "utf-8-sig")

    assert [mention.kind for mention in pack.vocabulary.mentions("T7 at 10.0.0.1")] == ["truck", "address"]
    assert len(pack.synonyms) == len(packs.load("general").synonyms) + 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("synonyms = [", "cannot read"),
        ("synonyms = ['a', 'b']", "list of lists"),
        ("[ids]\ntool = '('", "ids.tool"),
        ("[ids]\ntool = 5", "ids.tool"),
        ("extends = '.'", "extends itself"),
        ("extends = 'fabb'", "no pack at"),
        ("[attributes]\nphone = 'x'", "attributes.phone"),
    ],
)
def test_a_mistake_in_a_pack_is_named(tmp_path, text, cause):
    with pytest.raises(passdown.InvalidInput, match=cause):
        pack_of(tmp_path, text)


def test_an_unknown_pack_creates_no_store(tmp_path):
    with pytest.raises(passdown.InvalidInput, match="fab or general"):
        passdown.open(tmp_path / "plant.db", pack="fabb")
    assert list(tmp_path.iterdir()) == []
