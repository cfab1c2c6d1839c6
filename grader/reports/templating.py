"""Renders the templates in templates/. Every value that is put into a page is escaped."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
import platformdirs
from markupsafe import Markup, escape

from grader.model.text import points, printable


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Keeps compiled templates between runs, where the disk allows. Compiling them takes longer than a page does."""

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with suppress(OSError):
            os.makedirs(self.directory, exist_ok=True)
            super().dump_bytecode(bucket)


def prose(text: str) -> Markup:
    """Escapes a sentence, and sets what it has between backticks as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(printable(text)))))


@lru_cache(maxsize=1)
def _environment() -> jinja2.Environment:
    """Returns the one Jinja environment, which keeps each template once it is compiled."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        bytecode_cache=_CompiledTemplates(str(platformdirs.user_cache_path("pac-grader") / "templates")),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(points=points, printable=printable, prose=prose)
    return environment


def render(template_name: str, **values: Any) -> str:
    """Renders a template. Using a value that was not given is an error."""
    return _environment().get_template(template_name).render(**values)
