"""The synthetic fab's records, as a pure function of the data files and the moment it was first built."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache, cached_property
from importlib.resources import files
from random import Random
from typing import Any, NamedTuple

from passdown.text.folding import narrow

Record = dict[str, Any]
"""The arguments of `remember`."""

YEAR = timedelta(days=365)
_SPECS_SINCE = timedelta(days=400)
"""Long enough to reach the start of the last March that has ended, on any day."""
_QUIET = timedelta(days=30)
"""For this long before the first build, chance leaves the story's tools alone, so that its "last time" is the last."""
_ORDERS_A_DAY = (1, 1, 2, 2, 3)
_FAULT_SHARE, _USUAL_FIX_SHARE, _CHINESE_SHARE = 0.45, 0.7, 0.6
_STEP = timedelta(hours=6.5)
_LABELS = (("问题", "处理"), ("Problem", "Action"))
_SYNTHETIC = ("（合成示例）", " (Synthetic sample.)")


class Spec(NamedTuple):
    subject: str
    attribute: str
    value: str
    valid_from: datetime


@cache
def data(name: str) -> Mapping[str, Any]:
    return tomllib.loads((files("passdown.demo") / "data" / f"{name}.toml").read_text(encoding="utf-8"))


def last_march(day: date) -> int:
    """The year of the last March that has ended."""
    return day.year if day.month > 3 else day.year - 1


@dataclass(frozen=True)
class Plant:
    built: datetime
    """When the demo was first built, in the store's zone."""

    @cached_property
    def specs(self) -> list[Spec]:
        """The specs and the profile, in the order they are told."""
        start, found = self._midnight(self.built - _SPECS_SINCE), []
        for user, card in data("tools")["profile"].items():
            found += [Spec(user, attribute, value, start) for attribute, value in card.items()]
        for name, tool in data("tools")["tools"].items():
            found += [Spec(name, attribute, value, start) for attribute, value in tool["specs"].items()]
            found += [Spec(name, each["attribute"], each["value"], self._effective(each)) for each in tool["changes"]]
        return found

    def memories(self, now: datetime) -> list[Record]:
        """Everything that has happened by now, oldest first. A later `now` only adds to it."""
        first = max(self.built, now) - YEAR
        days = (first.date() + timedelta(days=count) for count in range(YEAR.days + 1))
        by_chance = [order for day in days for order in self._orders_of(day)]
        found = [*self._knowledge(), *self._story(), *self._lots(), *by_chance]
        return sorted((record for record in found if record["at"] <= now), key=lambda record: record["at"])

    def _midnight(self, day: date) -> datetime:
        return datetime.combine(day, time.min, self.built.tzinfo)

    def _effective(self, change: Mapping[str, Any]) -> datetime:
        if change.get("after_march"):
            return self._midnight(min(date(last_march(self.built), 4, 14), self.built.date()))
        moment = self.built + timedelta(days=change["days"])
        return self._midnight(moment) if isinstance(change["days"], int) else moment

    def _reading(self, tool: str, attribute: str, at: datetime, factor: float) -> str:
        """The spec then in force, times a factor."""
        told = [spec for spec in self.specs if spec[:2] == (tool, attribute) and spec.valid_from <= at]
        number, unit = max(reversed(told), key=lambda spec: spec.valid_from).value.split(" ", 1)
        value = float(number) * factor
        return f"{round(value, 0 if value >= 50 else 1):g} {unit}"

    def _orders_of(self, day: date) -> Iterator[Record]:
        # Seeded by the day alone, so that a later build finds the same orders on the days that it shares with this one.
        chance, tools = Random(day.toordinal()), data("tools")["tools"]
        in_story = {order["tool"] for order in data("story")["orders"]}
        for number in chance.sample(range(1000, 8000), chance.choice(_ORDERS_A_DAY)):
            at = self._midnight(day) + timedelta(minutes=chance.randrange(24 * 60))
            tool, is_fault = chance.choice(list(tools)), chance.random() < _FAULT_SHARE
            jobs = [
                job for job in data("faults")["faults" if is_fault else "checks"] if tools[tool]["type"] in job["types"]
            ]
            job = chance.choices(jobs, [job.get("weight", 1) for job in jobs])[0]
            language = 0 if chance.random() < _CHINESE_SHARE else 1
            usual, *others = job["fixes"]
            fix = chance.choice(others) if others and chance.random() > _USUAL_FIX_SHARE else usual
            problem = job["problem"][language]
            if "attribute" in job:
                problem = problem.format(reading=self._reading(tool, job["attribute"], at, chance.uniform(*job["off"])))
            order = {
                "tool": tool,
                "problem": problem,
                "fix": fix[language],
                "type": "repair" if is_fault else "planned",
                "minutes": chance.randint(*job["minutes"]),
                "cost": round(chance.randint(*job["cost"]), -1),
            }
            if not (tool in in_story and self.built - _QUIET <= at <= self.built):
                yield _order(order, at, number)

    def _story(self) -> Iterator[Record]:
        for number, order in enumerate(data("story")["orders"], 8838):
            yield _order(order, self.built - timedelta(hours=order["hours"]), number) | {"author": "ENG001"}
        for note in data("story")["notes"]:
            yield {"text": note["text"], "ref": note["ref"], "at": self.built - timedelta(hours=note["hours"])}

    def _lots(self) -> Iterator[Record]:
        for lot in data("story")["lots"]:
            name, fixed, chance = lot["name"], lot.get("fixed", {}), Random(lot["name"])
            for number, step in enumerate(data("story")["route"]):
                at = self.built - timedelta(hours=lot["hours"]) + number * _STEP
                tool = next((tool for tool in step["tools"] if tool in fixed), None) or chance.choice(step["tools"])
                readings = fixed.get(tool) or {
                    attribute: self._reading(tool, attribute, at, chance.uniform(0.98, 1.02))
                    for attribute in step["readings"]
                }
                said = "，".join(f"{label} {readings[attribute]}" for attribute, label in step["readings"].items())
                yield {
                    "text": f"{name} 在 {tool} {step['step']}：{said}",
                    "ref": f"{name}/{number + 1}",
                    "at": at,
                    "meta": {"type": "run", "step": number + 1},
                }

    def _knowledge(self) -> Iterator[Record]:
        for note in data("knowledge")["notes"]:
            at = self._midnight(
                self.built + timedelta(days=note["days"]) if "days" in note else self.built - _SPECS_SINCE
            )
            for language, text, label in zip(("zh", "en"), note["texts"], _SYNTHETIC, strict=True):
                claim = f"{note['key']}/{language}" if "key" in note else None
                yield {
                    "text": text + label,
                    "ref": f"{note['ref']}/{language}",
                    "key": claim,
                    "kind": "knowledge",
                    "at": at,
                }


def _order(order: Mapping[str, Any], at: datetime, number: int) -> Record:
    problem, action = _LABELS[narrow(order["problem"]).replace("°", "").isascii()]
    return {
        "text": f"{problem}: {order['tool']} {order['problem']}\n{action}: {order['fix']}",
        "ref": f"WO-{at:%Y%m%d}-{number}",
        "at": at,
        "about": order["tool"],
        "meta": {
            "status": order.get("status", "closed"),
            "type": order.get("type", "repair"),
            "downtime_minutes": order["minutes"],
            "cost": order["cost"],
        },
    }
