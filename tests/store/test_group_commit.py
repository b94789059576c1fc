import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from threadwise.errors import InputError
from threadwise.store.group_commit import GroupCommit
from threadwise.store.people import list_people
from threadwise.store.schema import people


def queued_behind_the_first(project, names):
    """Each name's outcome, and the groups that were tried."""
    groups, begun, release = [], threading.Event(), threading.Event()

    def add_people(connection, group):
        groups.append(sorted(group))
        begun.set()
        release.wait(20)
        connection.execute(people.insert(), [{"name": x, "role": "owner"} for x in group])
        if "bad" in group:
            raise InputError("A bad name.")
        return [name.upper() for name in group]

    commit = GroupCommit(project.database, add_people)
    with ThreadPoolExecutor(len(names)) as pool:
        outcomes = [pool.submit(commit, names[0])]
        begun.wait(20)
        outcomes += [pool.submit(commit, name) for name in names[1:]]
        while len(commit._waiting) < len(names) - 1:
            release.wait(0.01)
        release.set()
    return outcomes, groups


def test_requests_that_wait_share_a_transaction_and_get_their_own_results(project):
    outcomes, groups = queued_behind_the_first(project, "abcd")
    assert [outcome.result() for outcome in outcomes] == [*"ABCD"]
    assert groups == [["a"], [*"bcd"]]


def test_a_request_that_fails_leaves_no_trace_and_takes_no_other_with_it(project):
    (*good, bad), _ = queued_behind_the_first(project, ["a", "b", "c", "bad"])
    with pytest.raises(InputError):
        bad.result()
    assert [outcome.result() for outcome in good] == [*"ABC"]
    assert [person.name for person in list_people(project)] == [*"abc"]
