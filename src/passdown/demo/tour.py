"""A short conversation with the demo, asked as any user would ask it."""

from dataclasses import dataclass

from passdown.demo.building import TOUR_FAULT, USER, Built
from passdown.demo.plant import last_march
from passdown.records import Answer
from passdown.store import Store

_THREAD = "demo-tour"


@dataclass(frozen=True, slots=True)
class Exchange:
    question: str
    answer: Answer


def tour(store: Store, built: Built) -> list[Exchange]:
    """Ask in a thread of its own, from a clean start, so that the user's conversation is left alone."""
    today, march = store.now(), last_march(built.first_built)
    questions = [
        "ETCH-001 的标准压力",
        "What was it in March?"
        if today.month != 3 and march == last_march(today)
        else f"What was it in March {march}?",
        "Lot-A1234 的刻蚀参数跟标准值差多少？",
        "EQP-01 又报警了，上次怎么处理的？",
        "What usually fixes scratches on CMP-02?",
        "3号刻蚀机 RF 报警的 SOP 是什么？",
        "What is the standard pressure of ETCH-99?",
    ]
    # Each request is taken back, so that the demo is the same however often it is toured.
    requests = [
        "CVD-07 能借给 PE 吗",
        "Set the pressure of ETCH-001 to 0.52 Torr",
        "cancel",
        "我要报修",
        "不对，是 ETCH-03",
        TOUR_FAULT,
        "撤销",
    ]
    questions += [] if built.mixed else requests
    session = store.session(USER, thread=_THREAD)
    session.reset()
    return [Exchange(question, session.ask(question)) for question in questions]
