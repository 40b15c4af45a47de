"""Checks the imports of a workspace's Rust: none runs up the layers, and none goes in a circle.

An import is any path that starts with `crate`, `self`, `super`, a child module, an imported module
or a crate of the workspace. It is followed through re-exports to the file that defines the item.
"""

import graphlib
import re
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

# Each layer may import those before it, except for those listed with it.
LAYERS = {
    "atomcc_rules::model": [],
    "atomcc_rules::rules": [],
    "atomcc_codegen::llvm": ["atomcc_rules::model", "atomcc_rules::rules"],
    "atomcc_codegen::ir": [],
    "atomcc_codegen::emit": [],
    "atomcc_codegen::passes": [],
    "atomcc_codegen::report": ["atomcc_codegen::emit", "atomcc_codegen::passes"],
    "atomcc_codegen::host": [],
}
PASSES = "atomcc_codegen::passes"

NOT_CODE = re.compile(r"//.*|'(?:\\.|[^\\'])'|r#\"(?s:.*?)\"#|\"(?:\\(?s:.)|[^\"\\])*\"")
USE = re.compile(r"^ *(pub(?:\(\w+\))? )?use ([^;]*);", re.M)


@dataclass(eq=False)
class Module:
    name: str
    file: Path
    parent: "Module | None"
    children: dict[str, "Module"] = field(default_factory=dict)
    # The path that each imported name stands for.
    names: dict[str, list[str]] = field(default_factory=dict)
    imports: list[list[str]] = field(default_factory=list)

    def all(self) -> Iterator["Module"]:
        yield self
        for child in self.children.values():
            yield from child.all()

    def root(self) -> "Module":
        return self.parent.root() if self.parent else self

    def layer(self) -> str:
        return "::".join(self.name.split("::")[:2])


def main() -> int:
    workspace = Path(sys.argv[1])
    crates = dict(read_crates(workspace))
    modules = [module for crate in crates.values() for module in crate.all()]
    graph = {
        module: {resolve(module, path, crates) or module for path in module.imports} - {module}
        for module in modules
    }
    faults = [
        f"{module.file.relative_to(workspace)} imports {imported.name}: {why}"
        for module in modules
        for imported in sorted(graph[module], key=lambda imported: imported.name)
        if (why := objection(module, imported))
    ]
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        faults.append("a circle: " + " <- ".join(module.name for module in error.args[1]))
    print(*faults, f"{len(modules)} files, {sum(map(len, graph.values()))} imports", sep="\n")
    return bool(faults)


def objection(module: Module, imported: Module) -> str | None:
    order, own, other = list(LAYERS), module.layer(), imported.layer()
    if own not in LAYERS:
        is_stray = module.parent and any(it.startswith(f"{module.root().name}::") for it in LAYERS)
        return "it is in no layer" if is_stray else None
    if other not in LAYERS:
        return "that is the crate's facade" if imported is module.root() else None
    if order.index(other) > order.index(own):
        return "that runs up the layers"
    if other in LAYERS[own]:
        return "its layer must not know that one"
    if own == other == PASSES and module.name.split("::")[2:3] != imported.name.split("::")[2:3]:
        return "passes must not know each other"
    return None


def read_crates(workspace: Path) -> Iterator[tuple[str, Module]]:
    """Each library, and each program that has a folder of its own."""
    for member in tomllib.loads((workspace / "Cargo.toml").read_text())["workspace"]["members"]:
        package = tomllib.loads((workspace / member / "Cargo.toml").read_text())["package"]["name"]
        for file in sorted((workspace / member).glob("src/**/main.rs")):
            yield file.parent.name, read_module(file.parent.name, file, None)
        if (file := workspace / member / "src/lib.rs").exists():
            name = package.replace("-", "_")
            yield name, read_module(name, file, None)


def read_module(name: str, file: Path, parent: Module | None) -> Module:
    module = Module(name, file, parent)
    # A file's own tests may use whatever they like.
    code = re.sub(r"(?s)#\[cfg\(test\)\]\nmod \w+ \{.*", "", NOT_CODE.sub("", file.read_text()))
    folder = file.parent if file.stem in ("mod", "lib", "main") else file.with_suffix("")
    for child in re.findall(r"^(?:pub(?:\(\w+\))? )?mod (\w+);", code, re.M):
        plain = folder / f"{child}.rs"
        child_file = plain if plain.exists() else folder / child / "mod.rs"
        module.children[child] = read_module(f"{name}::{child}", child_file, module)
    for exported, tree in USE.findall(code):
        for path, alias in flatten(tree):
            module.names[alias] = path
            # To pass a child's item on is no use of it.
            if not exported or path[0] not in ("self", *module.children):
                module.imports.append(path)
    written = re.findall(r"(?<![\w:])[a-z_]+(?:::\w+)+", USE.sub("", code))
    module.imports += [path.split("::") for path in written]
    return module


def flatten(tree: str) -> Iterator[tuple[list[str], str]]:
    """Each path of a `use`, with the name that it gets."""
    prefixes: list[list[str]] = [[]]
    path: list[str] = []
    alias = None
    for token in re.findall(r"\bas \w+|\w+|[{},*]", tree + ","):
        if token == "{":
            prefixes.append(prefixes[-1] + path)
            path = []
        elif token in ",}":
            if path:
                whole = prefixes[-1] + ([] if path == ["self"] else path)
                yield whole, alias or whole[-1]
            path, alias = [], None
            if token == "}":
                prefixes.pop()
        elif token.startswith("as "):
            alias = token[3:]
        else:
            path.append(token)


def resolve(module: Module, path: list[str], crates: dict[str, Module]) -> Module | None:
    """The module that defines what a path names; None for another project's."""
    first, *rest = path
    known = {"crate": module.root(), "self": module, "super": module.parent}
    at = (crates | module.children | known).get(first)
    if not at:
        imported = module.names.get(first, [first])
        return resolve(module, imported + rest, crates) if imported[0] != first else None
    for index, name in enumerate(rest):
        if inner := (at.parent if name == "super" else at.children.get(name)):
            at = inner
        elif name in at.names:
            return resolve(at, at.names[name] + rest[index + 1 :], crates)
        else:
            break
    return at


if __name__ == "__main__":
    sys.exit(main())
