import pytest
from hypothesis import given
from hypothesis import strategies as st

from passdown import InvalidInput, packs
from passdown.procedures import definition, templates, values

STEP = {"skill": "s"}
TEXT = st.text("ab{}. 值1", max_size=8)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-5, 5) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ([], "must be a table"),
        ({}, "has no steps"),
        ({"step": [STEP]}, "a key must be one of"),
        ({"steps": [STEP] * 101}, "at most 100"),
        ({"steps": [{}]}, "step 1: skill must be a string"),
        ({"steps": [STEP | {"when": "always"}]}, "one reference"),
        ({"steps": [STEP | {"arguments": {"a": "{t.x}"}}, {"skill": "t"}]}, "step s refers to {t.x}"),
        ({"steps": [STEP], "done": ["ok", "{nothing}"]}, "done refers to {nothing}"),
        ({"steps": [STEP], "patterns": ["("]}, "not a valid pattern"),
        ({"steps": [STEP], "slots": {"s": "text"}}, "the name s is taken"),
        ({"steps": [STEP], "slots": {"a": {"kind": "Tool"}}}, "slot a: kind must be one of"),
        ({"steps": [STEP], "slots": {"a b": "text"}}, "cannot name a slot"),
        ({"steps": [STEP], "slots": {"a": "colour"}}, "slot a: type must be one of"),
        ({"steps": [STEP], "slots": {"a": {"minimum": 2, "default": 1}}}, "default must be at least 2"),
        ({"steps": [STEP], "slots": {"a": {"ask": {"fr": "?"}}}}, "English, then Chinese"),
    ],
)
def test_a_malformed_procedure_is_refused_with_the_place(data, words):
    with pytest.raises(InvalidInput, match=r"^procedure p") as refused:
        definition.written("p", data, packs.load("fab"))
    assert words in str(refused.value)


@pytest.mark.parametrize("pack", packs.built_in())
def test_a_procedure_reads_back_from_its_data(pack):
    own = {"slots": {"a": {"choices": [1, 2], "ask": {"zh": "哪个？"}, "required": False}}, "steps": [STEP, STEP]}
    for name, data in {"own": own, **packs.load(pack).table("procedures")}.items():
        procedure = definition.written(name, data, packs.load(pack))
        assert definition.parse(name, procedure.data()) == procedure


def test_a_step_with_an_earlier_ones_name_takes_its_place():
    steps = [{"name": "a", "skill": "old"}, STEP, {"name": "a", "skill": "new"}]
    assert [step.skill for step in definition.parse("p", {"steps": steps}).steps] == ["new", "s"]


@given(st.sampled_from([*definition.Slot.__slots__, *definition.Step.__slots__, *definition.Procedure.__slots__]), JSON)
def test_any_value_anywhere_is_read_or_refused(key, value):
    for data in ({key: value}, {"slots": {"a": {key: value}}}, {"steps": [STEP | {key: value}]}):
        try:
            procedure = definition.parse("p", data)
        except InvalidInput:
            continue
        assert definition.parse("p", procedure.data()) == procedure


@given(JSON)
def test_a_literal_gives_back_its_value_whatever_braces_it_has(value):
    assert templates.resolve(templates.literal(value), {"a": "wrong"}) == value
    assert templates.resolve(templates.renamed(["{b}"], {"b": templates.literal(value)}), {}) == [value]


@pytest.mark.parametrize(
    ("slot", "accepted", "refused"),
    [
        ("number", {"－１.５": -1.5, "1,200": 1200, 3: 3}, ["1,20", "nan", "1e999", "5 mTorr", True]),
        ("integer", {"3": 3, 4.0: 4}, [2.5, "2.5"]),
        ("boolean", {"Yes": True, "否": False}, ["perhaps", 1]),
        ({"choices": ["High", 2]}, {"ＨＩＧＨ": "High", "2": 2}, ["low"]),
        ({"kind": "tool"}, {" ＥＴＣＨ－０３": "ETCH-03"}, ["WO-12", "ETCH", "ETCH-" + "1" * 600]),
        ("text", {" 气压异常 ": "气压异常"}, [" ", 5, "a\0"]),
    ],
)
def test_a_value_is_converted_to_its_slots_type_or_refused(slot, accepted, refused):
    rules, vocabulary = definition.slot_of("it", slot), packs.load("fab").vocabulary
    assert {value: values.fitted(rules, value, vocabulary) for value in accepted} == accepted
    for value in refused:
        with pytest.raises(InvalidInput, match="it"):
            values.fitted(rules, value, vocabulary)
