import pytest

from rockslab import rocksdb


@pytest.fixture
def open_db(tmp_path):
    def open_one(name="db", families=None, **options):
        options = rocksdb.Options(create_if_missing=True, **options)
        return rocksdb.DB(tmp_path / name, options, families)

    yield open_one
    rocksdb.close_all()


@pytest.fixture
def db(open_db):
    return open_db()
