import pytest
from hypothesis import given
from hypothesis import strategies as st

from passdown import InvalidInput, Skill

SET_SPEC = Skill(
    "set_spec",
    "Change a spec",
    arguments={
        "tool": {"type": str, "pattern": r"[A-Z]+-\d+", "description": "Its ID"},
        "value": {"type": "number", "minimum": 0, "maximum": 900},
        "unit": {"choices": ["mTorr", "Pa"], "default": "mTorr"},
        "runs": {"type": int, "required": False},
    },
)


def test_arguments_come_back_complete():
    assert SET_SPEC.check({"tool": "CVD-07", "value": 5}) == {
        "tool": "CVD-07",
        "value": 5,
        "unit": "mTorr",
        "runs": None,
    }
    assert repr(SET_SPEC.check({"tool": "CVD-07", "value": 5, "runs": 3.0})["runs"]) == "3"


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"tool": None}, "tool must be given"),
        ({"tool": " "}, "tool is empty"),
        ({"tool": "CVD-07; x"}, "tool must match"),
        ({"value": "5"}, "value must be a number"),
        ({"value": True}, "value must be a number"),
        ({"value": float("nan")}, "value holds nan"),
        ({"value": -1}, "at least 0"),
        ({"value": 901}, "at most 900"),
        ({"unit": "bar"}, "one of mTorr, Pa"),
        ({"runs": 1.5}, "runs must be an integer"),
        ({"force": True}, "no argument 'force'"),
    ],
)
def test_a_wrong_argument_is_named(values, reason):
    with pytest.raises(InvalidInput, match=f"set_spec: .*{reason}"):
        SET_SPEC.check({"tool": "CVD-07", "value": 5} | values)


@given(st.dictionaries(st.sampled_from(["tool", "value", "unit", "runs"]), st.from_type(int | float | str | list[int])))
def test_any_values_are_refused_or_checked_for_good(values):
    try:
        checked = SET_SPEC.check({"tool": "CVD-07", "value": 5} | values)
    except InvalidInput:
        return
    assert SET_SPEC.check(checked) == checked
    assert 0 <= checked["value"] <= 900


def test_the_schema_is_what_a_tool_list_takes():
    assert SET_SPEC.schema()["parameters"] == {
        "type": "object",
        "properties": {
            "tool": {"type": "string", "description": "Its ID", "pattern": r"^(?:[A-Z]+-\d+)$"},
            "value": {"type": "number", "minimum": 0, "maximum": 900},
            "unit": {"type": "string", "default": "mTorr", "enum": ["mTorr", "Pa"]},
            "runs": {"type": "integer"},
        },
        "required": ["tool", "value"],
        "additionalProperties": False,
    }


def test_a_default_is_not_shared_between_calls():
    skill = Skill("tag", "Tag a lot", arguments={"tags": {"type": list, "default": ["new"]}})
    skill.check({})["tags"].append("held")
    assert skill.check({}) == {"tags": ["new"]}


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"description": ""}, "description is empty"),
        ({"examples": [1]}, "examples must be a string"),
        ({"examples": ["a"] * 2001}, "the limit is 2,000"),
        ({"patterns": ["("]}, "not a valid pattern"),
        ({"effect": "write"}, "read, store, outside"),
        ({"approval": "no"}, "True or False"),
        ({"run": "os.remove"}, "run must be a function"),
        ({"preconditions": ["x"]}, "list of functions"),
        ({"compensate": print}, "nothing to compensate"),
        ({"arguments": ["a"]}, "must map each name"),
        ({"arguments": {"a": set}}, "argument a: type must be one of"),
        ({"arguments": {"a": {"min": 1}}}, "argument a: a field must be one of"),
        ({"arguments": {"a": {"type": int, "default": "1"}}}, "default must be an integer"),
    ],
)
def test_a_malformed_skill_is_refused(fields, reason):
    with pytest.raises(InvalidInput, match=f"skill s: .*{reason}"):
        Skill(**{"name": "s", "description": "d"} | fields)
