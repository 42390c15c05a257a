"""How long, and how much of, absent visitors' belongings are kept."""

import time
import tomllib

from conftest import ROOT

from gdlab.server.store import KEPT_SECONDS, Store
from gdlab.state.belongings import Belongings


def filled(**megabytes):
    store, tokens = Store(), {}
    for session, size in megabytes.items():
        own = Belongings(unread_table=("table", bytes(size * 2**20)))
        store.check_in(own, session)
        tokens[session] = own.token
    return store, tokens


def test_they_are_kept_for_an_hour_and_not_for_ever():
    store, tokens = filled(away=1, here=1)
    assert store.clear_out("here".__eq__, time.monotonic() + 3700) == set()
    assert store.clear_out("here".__eq__, time.monotonic() + KEPT_SECONDS + 1) == {"away"}
    assert [bool(store.swap(Belongings(), token)) for token in tokens.values()] == [False, True]
    config = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())
    assert config["server"]["disconnectedSessionTTL"] == KEPT_SECONDS


def test_the_largest_absent_visitor_makes_room_for_many_small_ones():
    store, _ = filled(large=120, here=190, **{f"small{k}": 2 for k in range(30)})
    assert store.clear_out("here".__eq__, time.monotonic()) == {"large"}


def test_visitors_who_brought_nothing_go_first():
    store, _ = filled(teacher=100, **{f"reader{k}": 0 for k in range(120)})
    ended = store.clear_out(lambda _: False, time.monotonic())
    assert ended == {f"reader{k}" for k in range(88)}  # 150 MB hold 101.5 and 32 of 1.5
