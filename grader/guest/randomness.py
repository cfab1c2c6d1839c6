"""Makes unseeded randomness repeatable, without importing the generators for code that uses none."""

import itertools
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

SEED = 0
STATES = "generator states"  # the keyword under which a stand-in's call carries `generator_states()`
_GENERATORS = ("random", "numpy.random")


def generator_states() -> list[Any]:
    """Returns the states of the shared generators."""
    return [import_module("random").getstate(), import_module("numpy.random").get_state()]


def restore_generators(states: list[Any]) -> None:
    """Gives the shared generators the states that another process left them in."""
    import_module("random").setstate(states[0])
    import_module("numpy.random").set_state(states[1])


class SeededRandom:
    """Seeds `random` and `numpy.random`. It is also an import finder, to take each over as soon as it is loaded."""

    def __init__(self) -> None:
        self.seeders: list[Any] = []
        self.reseed()
        for name in _GENERATORS:
            if name in sys.modules:
                self.adopt(sys.modules[name])
        sys.meta_path.insert(0, self)

    def reseed(self, seed: int = SEED) -> None:
        """Puts every generator back to its first state, or gives it a case's own seed."""
        self.seed, self.entropy = seed, itertools.count(2**32 * (seed + 1))
        for seeder in self.seeders:
            seeder(seed)

    def adopt(self, module: ModuleType) -> None:
        """Seeds the module's own generator, and supplies the entropy of those made without a seed."""
        self.seeders.append(module.seed)
        module.seed(self.seed)
        if module.__name__ == "random":
            seed = module.Random.seed
            module.Random.seed = lambda rng, a=None, version=2: seed(
                rng, next(self.entropy) if a is None else a, version
            )
            # A bare `random.seed()` leaves the shared generator as it is, so that its draws are still the reference's.
            vars(module)["seed"] = lambda a=None, version=2: None if a is None else seed(module._inst, a, version)
        else:
            module.bit_generator.randbits = lambda _: next(self.entropy)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _GENERATORS else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_adopt(module: ModuleType) -> None:
                execute(module)
                self.adopt(module)

            spec.loader.exec_module = execute_and_adopt  # type: ignore[method-assign]
        return spec
