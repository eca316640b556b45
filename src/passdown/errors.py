"""The errors that passdown raises on purpose."""


class Error(Exception):
    """The base of every passdown error."""


class InvalidInput(Error, ValueError):
    """An argument or a file was refused. Nothing was written."""


class Conflict(Error):
    """The store is not in the state that the call expected. Nothing was written."""


class Denied(Error):
    """The reader may not do this."""


class NotFound(Error, LookupError):
    """No such record, or none that this reader may see."""


class Unavailable(Error):
    """The database, or an optional package, cannot be used now."""
