"""Calls users' references and generators, for as long as a worker lives.

A request is one line of JSON on descriptor 3. It names a source file and a function, the axes'
values, and a file of raw items for each input and each result. The answer is one line: the names of
the results that were written, or the problem. Tracebacks go to standard error.
"""

import faulthandler
import functools
import importlib.util
import inspect
import json
import os
import signal
import socket
import sys
import traceback
from collections.abc import Mapping
from typing import Any, Dict, List


class Problem(Exception):
    """Completes the sentence "The reference f in FILE ..."."""


@functools.lru_cache(maxsize=None)
def load(source: str) -> Any:
    sys.path.insert(0, os.path.dirname(source))
    name = "contract_" + os.path.splitext(os.path.basename(source))[0]
    spec = importlib.util.spec_from_file_location(name, source)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def arguments_for(function: Any, request: Dict[str, Any], numpy: Any) -> Dict[str, Any]:
    offered = dict(request["axes"])
    if "seed" in request:
        offered["rng"] = numpy.random.default_rng(request["seed"])
    names = [*request["inputs"], *offered]
    wanted: List[str] = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            wanted += names
        elif name in names:
            wanted.append(name)
        elif parameter.default is parameter.empty:
            raise Problem(f"has a parameter '{name}', which is none of: {', '.join(names)}")
    for name, array in request["inputs"].items():
        if name in wanted:
            # A large array is mapped, and copied only where the function writes to it.
            is_large = os.path.getsize(array["path"]) > 1 << 20
            items = (numpy.memmap(array["path"], array["dtype"], "c") if is_large
                     else numpy.fromfile(array["path"], array["dtype"]))
            offered[name] = numpy.asarray(items).reshape(array["shape"])
    return {name: offered[name] for name in wanted}


def write_result(name: str, value: Any, wanted: Dict[str, Any], numpy: Any) -> None:
    dtype, shape = numpy.dtype(wanted["dtype"]), tuple(wanted["shape"])
    array = numpy.asarray(value)
    if array.dtype.kind not in "biuf":
        raise Problem(f"returned {name} of the type {array.dtype}, and the contract has {dtype}")
    is_one_number = array.size == 1 and all(size == 1 for size in shape)
    if array.shape != shape and not is_one_number:
        raise Problem(f"returned {name} in the shape {array.shape}, and the contract has {shape}")
    with numpy.errstate(all="ignore"):
        items = numpy.ascontiguousarray(array, dtype)
    if dtype.kind != "f" and array.dtype != dtype and (items != array).any():
        misfit = array.ravel()[(items != array).ravel().argmax()]
        raise Problem(f"returned {name} of the type {array.dtype} with the value {misfit}, which "
                      f"does not fit the contract's {dtype}. If it is to wrap or round, use astype")
    with open(wanted["path"], "r+b") as file:
        file.write(items.ravel().data)


def call(request: Dict[str, Any]) -> List[str]:
    try:
        numpy = importlib.import_module("numpy")
    except ImportError:
        raise Problem(f"needs NumPy, which {sys.executable} lacks. Install python3-numpy, or set "
                      "LOCKSTEP_PYTHON to an interpreter that has it") from None
    function = getattr(load(request["source"]), request["function"], None)
    if not callable(function):
        raise Problem("was not found in that file")
    given = function(**arguments_for(function, request, numpy))
    results = request["results"]
    if not isinstance(given, Mapping):
        raise Problem(f"returned a {type(given).__name__}, and not a dict of {', '.join(results)}")
    for name in given:
        if name not in results:
            raise Problem(f"returned '{name}', which is none of: {', '.join(results)}")
    for name in results:
        if name in given:
            write_result(name, given[name], results[name], numpy)
        elif request["needs_all"]:
            raise Problem(f"did not return '{name}'")
    return list(given)


def serve() -> None:
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR1, chain=True)
    worker = socket.socket(fileno=3)
    worker.set_inheritable(False)
    for line in worker.makefile("rb"):
        answer: Dict[str, Any] = {}
        try:
            answer["given"] = call(json.loads(line))
        except Problem as problem:
            answer["problem"] = str(problem)
        except BaseException as error:
            answer["problem"] = f"raised {type(error).__name__}:"
            frames = error.__traceback__
            while frames is not None and frames.tb_frame.f_code.co_filename.startswith("<"):
                frames = frames.tb_next
            traceback.print_exception(type(error), error, frames)
        sys.stdout.flush()
        sys.stderr.flush()
        worker.sendall(json.dumps(answer).encode() + b"\n")


serve()
