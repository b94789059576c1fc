"""One transaction for all the requests that arrive while the one before is being written.

The busier a server is, the less each save then costs.
"""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

import sqlalchemy as sa

from threadwise.store.database import Database

Request = TypeVar("Request")
Result = TypeVar("Result")


class GroupCommit(Generic[Request, Result]):
    def __init__(
        self, database: Database, work: Callable[[sa.Connection, list[Request]], list[Result]]
    ) -> None:
        self._database, self._work = database, work
        self._waiting: deque[tuple[Request, Future[Result]]] = deque()
        self._writer = ThreadPoolExecutor(1)

    def __call__(self, request: Request) -> Result:
        """The request's result, once it is on disk. One that fails leaves no trace."""
        outcome: Future[Result] = Future()
        self._waiting.append((request, outcome))
        self._writer.submit(self._write_waiting)
        return outcome.result()

    def _write_waiting(self) -> None:
        if group := [self._waiting.popleft() for _ in range(len(self._waiting))]:
            self._write(group)

    def _write(self, group: Sequence[tuple[Request, Future[Result]]]) -> None:
        is_working = False
        try:
            with self._database.writing() as connection:
                is_working = True
                results = self._work(connection, [request for request, _ in group])
                is_working = False
        except Exception as error:
            for member in group:
                if is_working and len(group) > 1:  # The fault may be one request's alone.
                    self._write([member])
                else:
                    member[1].set_exception(error)
        else:
            for (_, outcome), result in zip(group, results, strict=True):
                outcome.set_result(result)
