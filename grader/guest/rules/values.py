"""Works out what an expression may give, as far as rules need: which module, function, class or text."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from grader.guest.rules.index import ANY, is_namespace, last_name
from grader.guest.rules.names import Library, Names, OwnModule, Target
from grader.guest.rules.syntax import COMPREHENSIONS, FUNCTIONS
from grader.guest.usage import defaults_of

MAX_DEPTH, MAX_TEXTS, MAX_TEXT = 40, 64, 10_000
_IMPORTERS = {Library("builtins.__import__"), Library("importlib.import_module"), Library("importlib.__import__")}
_GETTERS = {Library("builtins.getattr"), Library("inspect.getattr_static")}
_LATER_GETTERS = {Library("operator.methodcaller"), Library("operator.attrgetter")}
_CONTAINERS = {Library(f"builtins.{name}") for name in ("list", "dict", "set", "tuple", "str", "sorted")}


@dataclass(frozen=True)
class Instance:
    """An object of one of the submission's classes."""

    of: ast.ClassDef


@dataclass(frozen=True)
class Variables:
    """What `globals()` or `locals()` gives at a node."""

    at: ast.AST


class Other(Enum):
    """A value of which only the origin is known."""

    FOREIGN = 0  # an object of a class that is not the student's
    GIVEN = 1  # an argument of the answer, or its input


# Text may hold `ANY`. A container stands for its items too. An empty set of these means that nothing is known.
Value = Target | Instance | Variables | Other | str


class Values:
    """Follows values through assignments, arguments, results and containers, whatever their order."""

    def __init__(self, names: Names) -> None:
        self.names, self.index = names, names.index
        self.known: dict[tuple[ast.AST, float], set[Value]] = {}
        self.depth = 0

    def of(self, *targets: Target | None) -> set[Value]:
        """Returns what any of these expressions or bindings may give."""
        found: set[Value] = set()
        for target in filter(None, targets):
            if not isinstance(target, ast.AST):
                found.add(target)
            elif (key := (target, self.names.called_at)) in self.known:
                found |= self.known[key]
            elif target in self.index.places and self.depth < MAX_DEPTH:
                self.known[key], self.depth = set(), self.depth + 1  # for a value that is made from itself
                self.known[key] = self.work_out(target)
                self.depth -= 1
                found |= self.known[key]
        return found

    def work_out(self, node: ast.AST) -> set[Value]:
        if access := self.access(node):
            holders, keys = access
            return self.of(*(each for key in keys for each in self.members(holders, key)))
        parent = self.index.places[node].parent
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Lambda():
                return {node}
            case ast.alias():
                return self.of(*self.names.imported(node))
            case ast.arg():
                return self.of_parameter(node)
            case ast.Name(name, ast.Load()):
                return self.of(*self.names.lookup(name, node))
            case ast.Name() | ast.Attribute(ctx=ast.Store()) | ast.Tuple(ctx=ast.Store()):
                if isinstance(parent, ast.AugAssign):
                    return {ANY} if self.texts(parent.value) else set()
                if isinstance(parent, ast.Tuple | ast.For | ast.comprehension):  # it takes a container's item
                    return self.of(getattr(parent, "iter", parent)) - {Other.FOREIGN}
                return self.of(getattr(parent, "value", None))
            case ast.Attribute(holder, "__dict__"):
                return self.of(holder)
            case ast.Constant(value):
                return {value} if isinstance(value, str) else {ANY} if isinstance(value, bytes) else set()
            case ast.JoinedStr(parts):
                return self.joined(parts)
            case ast.BinOp(left, op, right) if self.texts(left) or self.texts(right):
                return self.joined([left, right]) if isinstance(op, ast.Add) else {ANY}
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts) | ast.Dict(_, parts):
                return self.of(*parts) | {Other.FOREIGN}
            case ast.BoolOp() | ast.IfExp() | ast.BinOp() | ast.NamedExpr() | ast.Starred() | ast.FormattedValue():
                return self.of(*(part for part in self.index.parts[node] if part is not getattr(node, "test", None)))
            case ast.Subscript(holder, ast.Slice()):
                return {ANY if isinstance(each, str) else each for each in self.of(holder)}
            case ast.Subscript(holder, key):
                if Library("sys.modules") in self.of(holder):
                    return self.modules_named(key)
                return self.of(holder) - {Other.FOREIGN}
            case ast.Call():
                return self.of_call(node)
        return {Other.FOREIGN} if isinstance(node, COMPREHENSIONS) else set()

    def of_call(self, node: ast.Call) -> set[Value]:
        callees, name, first = self.of(node.func), last_name(node.func), next(iter(node.args), None)
        if callees & _IMPORTERS and first:
            return self.modules_named(first)
        if is_namespace(node):
            return self.of(first) if first else {Variables(node)}
        if name in ("copy", "deepcopy"):
            return self.of(first or getattr(node.func, "value", None))
        if name == "super" and (owner := self.class_around(node)):
            return {Instance(base) for base in self.lineage(owner)[1:2]} or {Other.FOREIGN}
        if isinstance(node.func, ast.Attribute) and (texts := self.texts(node.func.value)):
            return {word for text in texts for word in text.split()} if name == "split" and not first else {ANY}
        found: set[Value] = {ANY} if name in ("chr", "decode") else {Other.GIVEN} if name == "input" else set()
        for callee in callees:
            if isinstance(callee, ast.ClassDef):
                found.add(Instance(callee))
            elif isinstance(callee, FUNCTIONS):
                results = (each.value for each in ast.walk(callee) if isinstance(each, ast.Return))
                found |= self.of(callee.body) if isinstance(callee, ast.Lambda) else self.of(*results)
            elif callee in _CONTAINERS or (isinstance(callee, Library) and callee.name.startswith("collections.")):
                found.add(Other.FOREIGN)
        return found

    def of_parameter(self, node: ast.arg) -> set[Value]:
        """Returns a parameter's default, and what the student's functions pass for it."""
        function = self.index.places[node].scope.node
        assert isinstance(function, FUNCTIONS)
        order, name = [*function.args.posonlyargs, *function.args.args], getattr(function, "name", None)
        owner = self.index.places[function].scope.node
        decorators = map(last_name, getattr(function, "decorator_list", ()))
        if isinstance(owner, ast.ClassDef) and "staticmethod" not in decorators:
            if order[:1] == [node]:
                return {Instance(owner)}
            order, name = order[1:], owner.name if name == "__init__" else name
        given = [default for parameter, default in defaults_of(function.args) if parameter is node]
        for call in self.index.calls.get(name, ()) if name else ():
            if isinstance(call, ast.Call) and self.index.places[call].scope.function:
                given += [value for parameter, value in zip(order, call.args, strict=False) if parameter is node]
                given += [keyword.value for keyword in call.keywords if keyword.arg == node.arg]
        return self.of(*given) | ({Other.GIVEN} if name in self.names.questions else set())

    def access(self, node: ast.AST) -> tuple[set[Value], set[str]] | None:
        """Returns the holders and the names, if an expression reads an attribute, by a dot or by a string."""
        match node:
            case ast.Attribute(holder, name, ast.Load()) if name != "__dict__":
                return self.of(holder), {name}
            case ast.Subscript(holder, key, ast.Load()) | ast.Call(ast.Attribute(holder, "get"), [key, *_]):
                holders = self.of(holder)
                if is_namespace(holder) or any(isinstance(each, Variables) or is_module(each) for each in holders):
                    return (holders, self.texts(key)) if not isinstance(node, ast.Call) or self.texts(key) else None
            case ast.Call(ast.Attribute(holder, "__getattribute__"), [*others, key]):
                return self.of(*others or [holder]), self.texts(key)
            case ast.Call(callee, [holder, key, *_]) if self.of(callee) & _GETTERS:
                return self.of(holder), self.texts(key)
            case ast.Call(callee, [key, *_]) if self.of(callee) & _LATER_GETTERS:
                return set(), self.texts(key)
        return None

    def members(self, holders: set[Value], name: str) -> list[Target]:
        """Returns what the attribute of this name may be."""
        found: list[Target] = []
        for holder in holders if ANY not in name else ():
            if isinstance(holder, Library | OwnModule):
                found += self.names.member(holder, name)
            elif isinstance(holder, Variables):
                found += self.names.lookup(name, holder.at)
            elif owner := class_of(holder):
                binders = (self.index.scopes[each].binders.get(name) for each in self.lineage(owner))
                found += next(filter(None, binders), [])
        if not holders or any(map(class_of, holders)):
            stores = self.index.stores.get(name, [])
            self.names.spend(len(stores))
            found += [
                each for each in stores if isinstance(each, ast.Attribute) and self.may_share(holders, each.value)
            ]
        return found

    def may_share(self, holders: set[Value], other: ast.expr) -> bool:
        """Says whether an expression may be one of these objects: either's class is unknown, or they are related."""
        ours, theirs = ([*filter(None, map(class_of, some))] for some in (holders, self.of(other)))
        return not (ours and theirs) or any(a in self.lineage(b) or b in self.lineage(a) for a in ours for b in theirs)

    def lineage(self, node: ast.ClassDef) -> list[ast.ClassDef]:
        """Returns a class and those of its ancestors that the submission defines."""
        found = [node]
        for each in found:  # grows as it goes
            bases = (base for part in each.bases for base in self.of(part))
            found += [base for base in bases if isinstance(base, ast.ClassDef) and base not in found]
        return found

    def class_around(self, node: ast.AST) -> ast.ClassDef | None:
        return next((each for each in self.index.ancestors(node) if isinstance(each, ast.ClassDef)), None)

    def modules_named(self, name: ast.expr) -> set[Value]:
        path = self.index.places[name].statement.path
        if last_name(name) == "__name__":
            return {Variables(self.index.ancestors(name)[-1])}
        texts = self.texts(name)
        return {self.names.module(each, path) for text in texts for each in (text, text.partition(".")[0])}

    def texts(self, node: ast.AST) -> set[str]:
        return {each for each in self.of(node) if isinstance(each, str)}

    def joined(self, parts: Iterable[ast.expr]) -> set[Value]:
        texts = {""}
        for part in parts:
            texts = {start + end for start in texts for end in self.texts(part) or {ANY}}
            if len(texts) > MAX_TEXTS or max(map(len, texts)) > MAX_TEXT:
                return {ANY}
        return {*texts}


def class_of(value: Value) -> ast.ClassDef | None:
    """Returns the submission's class that a value is, or is an instance of."""
    return value.of if isinstance(value, Instance) else value if isinstance(value, ast.ClassDef) else None


def is_module(value: Value) -> bool:
    return isinstance(value, OwnModule) or (isinstance(value, Library) and value.is_module)
