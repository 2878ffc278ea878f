/** Runs inside Python. `perform` answers with JSON, or with `!` and what went wrong. */
export const PYTHON_RUNTIME = `
import base64, functools, inspect, json, math, os, re, sys, traceback, types

sys.dont_write_bytecode = True

PARAMETERS = {
    "request": "prompt",
    "response": "json, text, context",
    "validate": "status, headers, body, elapsed",
}
DEFAULT_FUNCTIONS = {"request": "transform_request", "response": "parse_response", "validate": "validate_response"}


class Fields(dict):
    """A dict whose keys can also be read with a dot."""

    def __getattr__(self, name):
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"the object has no field {name!r}") from None


class Headers(Fields):
    def __getitem__(self, name):
        return super().__getitem__(name.lower())

    def __contains__(self, name):
        return super().__contains__(name.lower())

    def get(self, name, default=None):
        return super().get(name.lower(), default)


class Body(str):
    """The text of a reply, whose fields can be read too where it is JSON."""

    def __getitem__(self, key):
        return parse(self)[key] if isinstance(key, str) else super().__getitem__(key)

    def get(self, key, default=None):
        return parse(self).get(key, default)


def parse(text):
    return json.loads(text, object_hook=Fields)


def set_environment(text):
    os.environ.update({name: value for name, value in json.loads(text).items() if name and "=" not in name})


def from_expression(source, role):
    names = {"json": json, "re": re, "math": math, "base64": base64, "true": True, "false": False, "null": None}
    if re.match(r"\\s*lambda\\b", source):
        return eval(compile(f"({source}\\n)", "<plan>", "eval"), names)
    compile(f"({source}\\n)", "<plan>", "eval")
    return eval(compile(f"lambda {PARAMETERS[role]}: ({source}\\n)", "<plan>", "eval"), names)


def from_file(code, folder):
    name = code.get("name") or DEFAULT_FUNCTIONS[code["role"]]
    module = types.ModuleType(f"plan_{len(sys.modules)}")
    module.__file__ = folder + "/" + re.split(r"[/\\\\]", code["file"])[-1]
    sys.modules[module.__name__] = module
    sys.path.insert(0, folder)
    exec(compile(code["source"], module.__file__, "exec"), module.__dict__)
    if not callable(getattr(module, name, None)):
        raise NameError(f"the file defines no function {name}")
    return getattr(module, name)


@functools.cache
def load(text, folder):
    code = json.loads(text)
    function = from_file(code, folder) if folder else from_expression(code["expression"], code["role"])
    kinds = [parameter.kind for parameter in inspect.signature(function).parameters.values()]
    takes = None if inspect.Parameter.VAR_POSITIONAL in kinds else len(kinds)
    return function, takes, code["role"]


def as_json(value):
    if isinstance(value, (set, frozenset, range, map, filter, types.GeneratorType)):
        return list(value)
    raise TypeError(f"the result holds a {type(value).__name__}, which is not JSON")


def describe(error):
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith("/plans/")]
    return f"{type(error).__name__}: {error}" + (f" (line {lines[-1]})" if lines else "")


def perform(code, folder=None, input=None):
    try:
        function, takes, role = load(code, folder)
        if input is None:
            return "null"
        arguments = parse(input)
        if role == "response":
            arguments[2]["headers"] = Headers(arguments[2]["headers"])
        if role == "validate":
            arguments[1:3] = Headers(arguments[1]), Body(arguments[2])
        result = function(*arguments[:takes])
        return json.dumps(bool(result) if role == "validate" else result, allow_nan=False, default=as_json)
    except BaseException as error:
        return "!" + describe(error)
`;
