"""Answers about the conversation itself: what is in focus, and what was said in this shift."""

from passdown.assistant.question import Question
from passdown.assistant.reply import Reply, clipped
from passdown.sessions.conversation import Conversation

_LONGEST = 200


def tell(question: Question, conversation: Conversation, reply: Reply) -> None:
    """From the last rounds and the summary, which is all that a session keeps in mind."""
    said = {gist.number: gist.said for gist in conversation.gists()}
    for each in conversation.rounds:
        spoken = (turn for turn in each.turns if turn.role in ("user", "assistant"))
        said[each.number] = tuple((turn, turn.text.partition("\n")[0]) for turn in spoken)
    numbers = sorted(said)
    if not said:
        reply.say("no_rounds")
    elif "first" in question.cues:
        reply.say("earliest_round")
        numbers = numbers[:1]
    else:
        if focus := conversation.focus:
            reply.say("focus", names=reply.listed(focus.values()))
        reply.say("rounds")
    for number in numbers:
        reply.cite(turn.memory for turn, _ in said[number])  # so that erasing what they quote reaches this answer
        reply.add(f"{number}. " + " → ".join(_line(text) for _, text in said[number]))


def _line(text: str) -> str:
    return clipped(" ".join(text.split()), _LONGEST)
