import io
import sys
from dataclasses import replace

import pytest

import passdown
from passdown import Skill
from passdown.skills import definitions, registry
from tests.skills.conftest import SKILLS, names

PAGE = Skill(
    "page",
    "Page the engineer on call",
    ["呼叫值班工程师"],
    arguments={"who": {"choices": ["etch", "litho"]}},
    run=lambda call: "paged",
    effect="outside",
    approval=True,
)
CODE = """
from passdown import Skill
SKILLS = [Skill("vent", "From the code", arguments={"tool": str}, run=lambda call: "vented", approval=True)]
NOT_SKILLS = print
"""


def test_a_restart_keeps_all_but_the_functions_and_adding_again_writes_nothing(open_store):
    open_store(pack="general").skills.add(PAGE)
    mem = open_store(pack="general")
    assert mem.skills.get("page") == replace(PAGE, run=None)
    assert names(mem, "呼叫工程师") == ["page"]

    head = mem.ledger.head()
    mem.skills.add(PAGE)
    assert (mem.skills.get("page"), mem.ledger.head()) == (PAGE, head)
    assert open_store(pack="general", tenant="other").skills.list() == []


def test_another_process_sees_a_replacement_and_a_removal_and_runs_no_outdated_code(open_store):
    mine, other = open_store(pack="general"), open_store(pack="general")
    mine.skills.add(PAGE)
    assert names(mine, "page the engineer") == ["page"]

    other.skills.add(Skill("page", "Turn a leaf of the manual"))
    assert mine.skills.get("page").run is None
    assert (names(mine, "engineer on call"), names(mine, "the manual")) == ([], ["page"])

    other.skills.remove("page")
    assert mine.skills.list() == mine.skills.select("the manual") == []
    with pytest.raises(passdown.NotFound, match="no skill page"):
        mine.skills.remove("page")


def test_skills_and_feedback_come_back_from_an_export(open_store):
    mem, copy = open_store(pack="general"), open_store(pack="general", tenant="copy")
    mem.skills.add(PAGE)
    mem.skills.feedback("wake somebody", "page", ok=True)
    assert names(copy, "wake somebody up") == []
    mem.export(file := io.StringIO())
    copy.restore(io.StringIO(file.getvalue()))
    assert names(copy, "wake somebody up") == ["page"]
    assert copy.ledger.verify().ok


@pytest.fixture
def packed(tmp_path, monkeypatch, quick):
    """Opens a store on a pack with this skill, beside an installed package that registers code."""
    (tmp_path / "plant_skills.py").write_text(CODE)
    (info := tmp_path / "plant_skills-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: plant-skills\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[passdown.skills]\nplant = plant_skills:SKILLS\nodd = plant_skills:NOT_SKILLS\ngone = plant_skills:GONE\n"
    )
    monkeypatch.syspath_prepend(tmp_path)

    def open_(table):
        (tmp_path / "pack.toml").write_text(f'extends = "general"\n[skills.vent]\n{table}')
        return quick((), pack=tmp_path)

    yield open_
    sys.modules.pop("plant_skills", None)
    definitions._registered.cache_clear()


def test_a_pack_gives_the_words_and_registered_code_the_contract(packed):
    mem = packed('code = "plant"\ndescription = "Vent a chamber"\npatterns = ["放气"]\napproval = false')
    assert mem.skills.route("给腔体放气").chosen[0].name == "vent"
    assert "plant_skills" not in sys.modules

    skill = mem.skills.get("vent")
    assert (skill.description, skill.approval, skill.run(None)) == ("Vent a chamber", True, "vented")
    with pytest.raises(passdown.InvalidInput, match="belongs to the pack"):
        mem.skills.remove("vent")
    mem.skills.add(Skill("vent", "Mine"))
    assert (mem.skills.get("vent").description, mem.skills.get("vent").run) == ("Mine", None)
    mem.skills.remove("vent")
    assert mem.skills.get("vent") == skill


def test_a_step_only_skill_is_not_routed_to(packed):
    assert packed('description = "Vent a chamber"\nrouted = false').skills.route("vent a chamber").stage == "none"


@pytest.mark.parametrize(
    ("code", "reason"),
    [("plant_skills", "no installed package has"), ("odd", "must be a list"), ("gone", "cannot be loaded")],
)
def test_code_that_is_not_registered_is_not_run_and_health_says_so(packed, code, reason):
    mem = packed(f'code = "{code}"\ndescription = "Vent a chamber"')
    assert [skill.run for skill in mem.skills.select("vent the chamber")] == [None]
    assert reason in mem.health().degraded["skills"]


@pytest.mark.parametrize(
    "line", ['code = "os:system"', 'run = "print"', 'patterns = ["("]', "examples = 3", 'routed = "no"']
)
def test_a_malformed_pack_is_refused(packed, line):
    with pytest.raises(passdown.InvalidInput, match=r"pack .*vent"):
        packed(f'description = "Vent a chamber"\n{line}').skills.list()


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda skills: skills.add("get_weather"), passdown.InvalidInput),
        (lambda skills: skills.select(" "), passdown.InvalidInput),
        (lambda skills: skills.select("x" * 10_001), passdown.InvalidInput),
        (lambda skills: skills.select("weather", k=-1), passdown.InvalidInput),
        (lambda skills: skills.route("weather", ["raise_order"]), passdown.InvalidInput),
        (lambda skills: skills.feedback("weather", "get_wether", ok=True), passdown.NotFound),
        (lambda skills: skills.feedback("weather", "get_weather", ok="yes"), passdown.InvalidInput),
        (lambda skills: skills.feedback("weather", "get_weather", ok=True, misused=True), passdown.InvalidInput),
        (lambda skills: skills.feedback("weather", "get_weather", ok=True, user=""), passdown.InvalidInput),
    ],
)
def test_bad_input_writes_nothing(quick, call, error):
    mem = quick()
    head = mem.ledger.head()
    with pytest.raises(error):
        call(mem.skills)
    assert mem.ledger.head() == head


def test_a_full_store_takes_a_replacement_and_no_more(quick, monkeypatch):
    mem = quick()
    monkeypatch.setattr(registry, "MAX_SKILLS", 3)
    mem.skills.add(Skill("get_weather", "Rain or shine"))
    with pytest.raises(passdown.InvalidInput, match="at most 3 skills"):
        mem.skills.add(PAGE)
    assert [skill.description for skill in mem.skills.list()][1:] == ["Rain or shine", SKILLS[1].description]
