"""Defines `grader mark`. It imports the app when it runs, so that no other command pays for that."""

from pathlib import Path

import click

from grader.checker import options


@click.command()
@click.argument("out", type=options.EXISTING_FOLDER)
@click.option("--no-browser", is_flag=True, help="Only print the link, as on a server.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="The port to listen on. Default: a free one."
)
def mark(out: Path, no_browser: bool, port: int) -> None:
    """Mark and review a graded class in the browser.

    OUT is the output folder of `grader batch`. The app listens on this machine only, and anyone with its link can
    change marks. It runs no student code, and needs no download, course or sandbox.

    \b
    Examples:
      grader mark hw1
      grader mark hw1 --no-browser --port 8765
    """
    import threading
    import webbrowser

    from grader.app.server import serve

    def announce(link: str) -> None:
        click.echo(f"Open {link}\nEach mark is saved as you make it. Stop with Ctrl-C.")
        if not no_browser:  # a browser that runs in the terminal would wait for the page
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()

    serve(out, port, announce)


COMMANDS: list[click.Command] = [mark]
