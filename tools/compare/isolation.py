"""ONNX Runtime crashes or hangs on some empty tensors, so runs take place in a child."""

import contextlib
import faulthandler
import multiprocessing
import signal
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def map_isolated(
    work: Callable[[_Item], _Result], items: Sequence[_Item], seconds: float = 300
) -> list[_Result | None]:
    """The result for each item, or None where the process died or used up its processor time."""

    def serve(results: Connection, first: int) -> None:
        faulthandler.disable()
        for item in items[first:]:
            signal.setitimer(signal.ITIMER_PROF, seconds)
            results.send(work(item))

    found: list[_Result | None] = []
    while len(found) < len(items):
        reader, writer = multiprocessing.Pipe(duplex=False)
        child = multiprocessing.get_context("fork").Process(target=serve, args=(writer, len(found)))
        child.start()
        writer.close()
        with reader, contextlib.suppress(EOFError):
            while True:
                found.append(reader.recv())
        child.join()
        if child.exitcode is not None and child.exitcode > 0:
            raise ChildProcessError("the work raised an exception, printed above")
        if len(found) < len(items):
            found.append(None)
    return found
