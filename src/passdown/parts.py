"""The parts of one open store that the higher parts are built on."""

import os
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from passdown.facts.facts import Facts
from passdown.glossary import Glossary
from passdown.ledger.log import Log
from passdown.memories.memories import Memories
from passdown.recall.index import Index
from passdown.recall.recall import Recall
from passdown.settings import Settings
from passdown.storage.database import Database
from passdown.text.times import Calendar, zone_named


class Parts:
    def __init__(
        self, target: str | os.PathLike[str], tenant: str, settings: Settings, clock: Callable[[], datetime]
    ) -> None:
        self.settings = settings
        self.database = Database(target, tenant, settings.wait)
        self.log = Log(self.database, Calendar(zone_named("UTC"), clock).tick)
        self.glossary = Glossary(self.log, clock)
        self.facts = Facts(self.log, self.glossary)
        self.memories = Memories(self.log, self.glossary)
        folder = self.database.index_folder()
        if folder and settings.index_folder:
            folder = Path(settings.index_folder).expanduser().resolve() / folder.name
        self.index = Index(self.log, folder, settings.wait)
        self.recall = Recall(self.database, self.glossary, self.index)

    def close(self) -> None:
        self.index.close()
        self.database.close()
