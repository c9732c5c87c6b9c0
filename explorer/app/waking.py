"""Which cells bring a notebook's explorers back to life. The JupyterLab extension asks."""

import ast
import builtins
import json

from explorer.course.copies import digest, shipped_code


def plan(request: str) -> None:
    """Answer the extension, in JSON: the cells to `run`, and the explorers that are `left`."""
    run, left = cells_to_run(**json.loads(request))
    print(json.dumps({"run": run, "left": left}))


def cells_to_run(sources: list[str], asleep: list[int]) -> tuple[list[int], list[int]]:
    """An explorer wakes if its cell, and each cell that it needs, is just as it was shipped."""
    shipped = shipped_code()
    run: set[int] = set()
    left = []
    for index in asleep:
        needed = _needed(sources, index)
        if needed is not None and all(digest(sources[cell]) in shipped for cell in needed):
            run |= needed
        else:
            left.append(index)
    return sorted(run), left


def _needed(sources: list[str], index: int) -> set[int] | None:
    """A cell, and the cells above that define the names it uses. None if one is not found."""
    names = [_names(source) for source in sources[: index + 1]]
    needed, wanted = {index}, names[index][1]
    for above in reversed(range(index)):
        defined, used = names[above]
        if defined & wanted:
            needed.add(above)
            wanted = (wanted - defined) | used
    return None if wanted else needed


def _names(source: str) -> tuple[set[str], set[str]]:
    """The names that a cell defines, and those that it takes from other cells."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return set(), set()
    defined, used, parameters = set(), set(), set()
    for node in nodes:
        match node:
            case ast.Name(id=name, ctx=ast.Load()):
                used.add(name)
            case ast.Name(id=name) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                defined.add(name)
            case ast.alias(name=name, asname=alias):
                defined.add(alias or name.partition(".")[0])
            case ast.arg(arg=name):
                parameters.add(name)
    return defined, used - defined - parameters - set(vars(builtins))
