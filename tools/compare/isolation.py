"""ONNX Runtime kills its process on some empty tensors, so runs take place in a child."""

import contextlib
import faulthandler
import multiprocessing
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def map_isolated(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result | None]:
    """The result for each item, or None where the process died on it."""

    def serve(results: Connection, first: int) -> None:
        faulthandler.disable()
        for item in items[first:]:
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
