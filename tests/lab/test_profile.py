import pytest
from helpers import SMALL

import rockslab as rl
from rockslab.measure.symbols import short_name

LARGE_VALUES = rl.Dataset(keys=1000, value_size="64KiB", compression_ratio=1, shape="empty")


def profile(engine, group, kind, dataset=SMALL, **options):
    workload = rl.Workload(g=group, seconds=0.6, warmup=0, drain=False)
    return rl.profile(engine, dataset, workload, kind=kind, **options)


def test_a_known_hot_function_is_found():
    # Looking in a vector memtable sorts all of it, on every get.
    engine = rl.RocksDB(memtable_factory="vector", allow_concurrent_memtable_write=False)
    workload = rl.Workload(g=rl.Get(), before=rl.Put(count=20_000), seconds=0.6, drain=False)
    cpu = rl.profile(engine, SMALL, workload, repeats=2)
    assert cpu.samples > 20
    assert cpu.share(r"^rocksdb::MemTable::Get$").value > 0.8
    assert cpu.share("VectorRep::Iterator::DoSort").value > 0.5
    assert cpu.share("WriteImpl").value == 0  # the untimed puts are left out


def test_a_known_contended_lock_is_found_and_only_when_contended():
    def waiting(threads):
        return profile(
            rl.Null(delay_s=0.002), rl.SerialPut(turns="mutex", threads=threads), "waiting"
        )

    assert waiting(4).within("SerialPut::call").share("pthread_cond_wait").value > 0.9
    assert waiting(4).within("SerialPut::call").samples > 100
    assert waiting(1).within("SerialPut::call").samples < 10


def test_rocksdbs_own_key_lock_is_found():
    same_key = rl.Put(keys=rl.Uniform(count=1), threads=4)
    waiting = profile(rl.RocksDB(transactions="write_committed", sync=True), same_key, "waiting")
    assert waiting.within("call_engine").share("PointLockManager").value > 0.5


def test_allocations_are_weighed_in_bytes():
    puts = rl.Workload(g=rl.Put(count=200), drain=False)
    allocated = rl.profile(rl.RocksDB(), LARGE_VALUES, puts, kind="allocation")
    in_memtable = allocated.within("rocksdb::MemTable::Add").stacks["weight"].sum()
    assert in_memtable == pytest.approx(200 * 2**16, rel=0.15)


@pytest.mark.parametrize("kind", ["cpu", "waiting", "allocation"])
def test_badger_is_profiled_by_go(kind):
    stacks = profile(rl.Badger(), rl.Batch(threads=2), kind)
    assert stacks.within(r"^badger\.\(\*DB\)\.Update$").samples > 0


def test_profiles_are_reused_and_never_count_as_timings(results, capsys):
    first = profile(rl.RocksDB(), rl.Get(), "cpu")
    assert profile(rl.RocksDB(), rl.Get(), "cpu").stacks.equals(first.stacks)
    assert "1 reused" in capsys.readouterr().err
    with pytest.raises(rl.StoreError, match="no stored trial"):
        rl.load(results)
    assert not first.stacks["stack"].str.contains("/").any()


def test_a_flame_graph_and_its_table_show_the_shares(results):
    gets = profile(rl.RocksDB(), rl.Get(), "cpu").within("KeyOperation::call|rl_get")
    share = gets.share("rocksdb::DBImpl::GetImpl").value
    table = gets.shares({"get": "rocksdb::DBImpl::GetImpl"})
    assert tuple(table.loc["get"]) == pytest.approx((share, share * gets.samples))
    assert gets.top(10**6)["samples"].sum() == gets.samples

    ax = rl.plot.flame(gets, least_share=0)
    bottom = [box.get_width() for box in ax.patches if box.get_y() < 0]
    assert sum(bottom) == pytest.approx(1)
    rl.Study("mine").figure("flame", ax)
    assert "rocksdb::DBImpl::GetImpl" in (results / "mine/figures/flame.svg").read_text()


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("void a::B<std::map<int, c::D> >::run<true>(int (*)(char)) const", "a::B::run"),
        ("a::(anonymous namespace)::f(int) [clone .cold]", "a::f"),
        ("a::Less::operator()(char const*, a::S const&) const", "a::Less::operator()"),
        ("void a::B::execute<c::D>(c::D&&) const &&", "a::B::execute"),
        ("operator new(unsigned long)@@GLIBCXX_3.4", "operator new"),
        ("bool a::operator< <int>(int, int)", "a::operator<"),
    ],
)
def test_symbols_lose_their_noise(symbol, name):
    assert short_name(symbol) == name
