"""A stand-in for SciPy in Pyodide, which forwards every call to the real SciPy on our server.

SciPy's WebAssembly wheel is in no registry. Both ends run this file. Plain data and arrays cross
by value. Any other object stays where it is, and the other end gets a `Remote`, so a SciPy
optimiser can call back an objective in the browser.
"""

import builtins
import importlib
import io
import operator
import pickle
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

import numpy as np

OPERATORS = ["add", "sub", "mul", "truediv", "matmul", "pow", "or"]
METHODS = ["getitem", "setitem", "len", "iter", "next", "neg", "bool", "float", "instancecheck"]


class End:
    """`exchange` sends a message to the other end, and gives the next one from it."""

    def __init__(self, exchange):
        self._exchange, self._kept = exchange, []

    def ask(self, *request):
        return self.serve(self._exchange(self._packed("ask", request)))

    def serve(self, message):
        """Answer the other end's requests, until it answers ours."""
        while True:
            kind, content = self._unpacked(message)
            if kind == "value":
                return content
            if kind == "error":
                raise getattr(builtins, content[0])(content[1])
            try:
                reply = self._packed("value", _act(*content))
            except Exception as error:
                builtin = next(c for c in type(error).__mro__ if c.__module__ == "builtins")
                reply = self._packed("error", (builtin.__name__, str(error)))
            message = self._exchange(reply)

    def _packed(self, *message):
        stream = io.BytesIO()
        pickler = type("Packer", (pickle.Pickler,), {"persistent_id": self._reference})(stream, 4)
        pickler.dump(message)
        return stream.getvalue()

    def _unpacked(self, message):
        unpacker = type("Unpacker", (pickle.Unpickler,), {"persistent_load": self._resolved})
        return unpacker(io.BytesIO(message)).load()

    def _reference(self, value):
        if type(value) is Remote:
            return "yours", value._index
        if type(value) is np.ndarray and value.dtype == np.intp:  # 32 bits wide in the browser
            return "indices", (value.shape, value.ravel().tolist())
        if _is_plain(value):
            return None
        self._kept.append(value)
        return "mine", len(self._kept) - 1

    def _resolved(self, reference):
        kind, content = reference
        if kind == "indices":
            return np.array(content[1], np.intp).reshape(content[0])
        return self._kept[content] if kind == "yours" else Remote(self, content)


def _is_plain(value):
    if callable(value):
        home = getattr(value, "__module__", None)
    elif isinstance(value, ModuleType) or hasattr(value, "__next__"):
        return False
    else:
        home = type(value).__module__
    return str(home).partition(".")[0] in ("builtins", "numpy", "types", "copyreg")


def _act(action, target, *arguments):
    if action == "import":
        return importlib.import_module(target)
    if action == "call":
        return target(*arguments[0], **arguments[1])
    if action == "instancecheck":
        return isinstance(arguments[0], target)
    if action == "reflect":
        return getattr(target, arguments[0])(arguments[1])
    plain = getattr(operator, f"__{action}__", None) or getattr(builtins, action)
    return plain(target, *arguments)


class Remote:
    __array_ufunc__ = None  # so that `array @ remote` comes here

    def __init__(self, end, index):
        vars(self).update(_end=end, _index=index)

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return self._end.ask("getattr", self, name)

    def __setattr__(self, name, value):
        self._end.ask("setattr", self, name, value)

    def __call__(self, *arguments, **keywords):
        return self._end.ask("call", self, arguments, keywords)


def _forwarded(name):
    return lambda self, *arguments: self._end.ask(name, self, *arguments)


def _reflected(name):
    return lambda self, other: self._end.ask("reflect", self, f"__r{name}__", other)


for _name in OPERATORS + METHODS:
    setattr(Remote, f"__{_name}__", _forwarded(_name))
for _name in OPERATORS:
    setattr(Remote, f"__r{_name}__", _reflected(_name))


def install(address):
    """In the browser: make `scipy` and every module in it come from the server at `address`."""
    from js import XMLHttpRequest, crypto
    from pyodide.ffi import to_js

    kernel = crypto.randomUUID()

    def exchange(message):
        request = XMLHttpRequest.new()
        request.open("POST", f"{address}/{kernel}", False)
        request.responseType = "arraybuffer"
        request.send(to_js(message))
        return request.response.to_bytes()

    end = End(exchange)

    def fill(module):
        real = end.ask("import", module.__name__)

        def attribute(name):
            setattr(module, name, value := getattr(real, name))
            return value

        module.__getattr__ = attribute

    class Finder:
        exec_module = staticmethod(fill)

        def create_module(spec):
            return None

        def find_spec(name, path, target=None):
            return ModuleSpec(name, Finder, is_package=True) if name.startswith("scipy.") else None

    sys.meta_path.insert(0, Finder)
    fill(sys.modules["scipy"])
