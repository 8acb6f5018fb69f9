"""What a database raises. Most are RocksDB's statuses, under python-rocksdb's names."""


class Error(Exception):
    pass


class NotFound(Error):
    pass


class Corruption(Error):
    pass


class NotSupported(Error):
    pass


class InvalidArgument(Error):
    pass


class RocksIOError(Error):
    pass


class MergeInProgress(Error):
    pass


class Incomplete(Error):
    pass


class Busy(Error):
    """A transaction met a conflicting write, or would have deadlocked."""


class TimedOut(Error):
    """A transaction did not get a lock in time."""


class Closed(Error):
    """The database, or the transaction, has ended."""


class AlreadyOpen(RocksIOError):
    """This process has the database open already."""


class CallbackFailed(Error):
    """A Python comparator or prefix extractor raised the exception that is this one's cause."""
