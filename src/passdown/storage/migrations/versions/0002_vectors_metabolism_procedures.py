"""Vectors, metabolism, skills and procedures."""

from passdown.storage.migrations.adding import add_tables

revision = "0002"
down_revision = "0001"

_EVENT = "seq:int* recorded:int! author"
_TABLES = {
    "controls": f"{_EVENT} name! value",
    "tunings": f"{_EVENT} tested:int undoes:int report",
    "observations": "number:int* at:int block seen",
    "trajectories": "number:int* candidates",
    "uses": f"{_EVENT} memory! useful:int! woke:int! uses:int! doubts:int! used_at:int all_uses:int! all_woken:int!",
    "policies": f"{_EVENT} differences reason! changed_by!",
    "merges": f"{_EVENT} memory! kept! how! repeats:int! repeated_at:int",
    "ratings": f"{_EVENT} memory! version:int! importance:real reason! model",
    "vitals": """id* seq:int! version:int! at:int! kind! category! importance:real! novelty:real! answers:int!
        resemblance:real! precedent likeness:real! shadow:real! pinned:int retired_at:int claim open_on open_until:int
        closer summary kept repeats:int repeated_at:int uses:int doubts:int used_at:int covered:real! state:int! pace!
        level:real! reach:real! rank:real! due:int""",
    "life_progress": "followed:int! rated:int! evicted:int! rules! weights! paces! tallies!",
    "link_decisions": f"{_EVENT} memory! relation! other! holds:int!",
    "links": "memory* relation* other* held:int* reason! disputed:int",
    "series": "entry* detail",
    "filings": "memory* digest! entries!",
    "unsettled": "job* name*",
    "summarised": "topic* until:int! slack:int!",
    "consolidated": "name* upto:int!",
    "cycles": "number:int* at:int! counts seconds",
    "procedures": f"{_EVENT} name! verb! version:int detail",
    "actions": f"{_EVENT} run:int! state! due:int approval:int lane:int change",
    "grants": f"{_EVENT} holder! value",
    "run_heads": "run:int* seq:int! at:int! state! due:int owner! thread! procedure! version:int",
    "sightings": "pattern* number:int* detail",
    "mining_cursors": "seq:int*",
    "skills": f"{_EVENT} name! definition",
    "skill_outcomes": f"{_EVENT} text! wording! owner name! verdict!",
    "skill_misses": f"{_EVENT} text! wording! owner candidates",
    "skill_layers": "place:int* content:bytes!",
    "skill_vectors": "digest* embedder! vector:bytes!",
    "spaces": "number:int* model! size:int! upto:int! edition!",
    "vectors": "seq:int* space:int* digest:int! vector:bytes",
}
_INDEXES = {
    "uses_by_memory": ("uses", "memory seq", None),
    "merges_by_kept": ("merges", "kept seq", None),
    "merges_by_memory": ("merges", "memory seq", None),
    "ratings_by_memory": ("ratings", "memory seq", None),
    "vitals_by_claim": ("vitals", "claim state", "claim"),
    "vitals_by_closer": ("vitals", "closer", "closer"),
    "vitals_by_due": ("vitals", "due", "due"),
    "vitals_by_opening": ("vitals", "open_on at", "open_on"),
    "vitals_by_precedent": ("vitals", "precedent", "precedent"),
    "vitals_by_rank": ("vitals", "state pace rank id", None),
    "vitals_by_reach": ("vitals", "state pace reach", None),
    "vitals_by_state": ("vitals", "state id", None),
    "link_decisions_by_memory": ("link_decisions", "memory", None),
    "link_decisions_by_other": ("link_decisions", "other", None),
    "links_disputed": ("links", "disputed", "disputed"),
    "actions_by_approval": ("actions", "approval", "approval"),
    "actions_by_lane": ("actions", "lane seq", "lane"),
    "actions_by_run": ("actions", "run seq", None),
    "grants_by_holder": ("grants", "holder seq", None),
    "run_heads_by_due": ("run_heads", "due", "due"),
    "run_heads_by_owner": ("run_heads", "owner run", None),
    "run_heads_by_procedure": ("run_heads", "procedure run", None),
    "run_heads_by_seq": ("run_heads", "seq", None),
    "run_heads_by_session": ("run_heads", "owner thread state run", None),
    "run_heads_by_state": ("run_heads", "state run", None),
    "skill_outcomes_by_owner": ("skill_outcomes", "owner", "owner"),
    "skill_outcomes_by_wording": ("skill_outcomes", "wording", None),
    "skill_misses_by_owner": ("skill_misses", "owner", "owner"),
    "skill_misses_by_wording": ("skill_misses", "wording", None),
    "vectors_by_digest": ("vectors", "digest", None),
}


def upgrade() -> None:
    add_tables(_TABLES, _INDEXES)
