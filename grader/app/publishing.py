"""Serves the page that publishes the marks, just as `grader publish` does, and the files that it writes."""

import tempfile
from pathlib import Path

from flask import Blueprint, Response, abort, current_app, jsonify, render_template, request, send_file
from werkzeug.utils import secure_filename

from grader.app.conflicts import all_conflicts
from grader.app.context import desk, text_field
from grader.runs.changes import CHANGES
from grader.runs.folder import CLASS_FILES, OutputFolder
from grader.runs.options import PublishOptions
from grader.runs.publish import run_publish

blueprint = Blueprint("publishing", __name__)


@blueprint.get("/publish")
def index() -> str:
    written = desk().state.outline.written
    waiting = {each.student for name in written for each in desk().answers(name) if desk().is_waiting(each)}
    return render_template(
        "publish.html",
        waiting=len(waiting),
        conflicts=len(all_conflicts()),
        unpublished=desk().unpublished,
        last=desk().state.last_export,
        files=_files(),
        summary=current_app.config.get("SUMMARY", ""),
    )


@blueprint.post("/publish")
def publish() -> Response:
    """Publishes, filling in the grade file that was sent or else the folder's copy of the last one."""
    with tempfile.TemporaryDirectory() as scratch:
        export = OutputFolder(desk().root, desk().state).kept_export()
        if (sent := request.files.get("gradebook")) and sent.filename:
            export = Path(scratch, secure_filename(f"export-{sent.filename}"))
            sent.save(export)
        flags = {name: bool(export) and name in request.form for name in ("overwrite", "zero_missing")}
        options = PublishOptions(
            desk().root, None, export, text_field("column") or None, flags["overwrite"], flags["zero_missing"]
        )
        with desk().unlocked():
            outcome = run_publish(options, was_uploaded="uploaded" in request.form)
    current_app.config["SUMMARY"] = outcome.summary
    desk().warm_up()
    return jsonify(message="Published.")


@blueprint.get("/files/<name>")
def download(name: str) -> Response:
    """Sends a published file, for a TA who is not at the machine that holds the folder."""
    return send_file(desk().root / name, as_attachment=True, max_age=0) if name in _files() else abort(404)


def _files() -> list[str]:
    names = (*(Path(name).name for name in desk().state.gradebooks), *CLASS_FILES, CHANGES)
    return [name for name in names if name != "report.html" and (desk().root / name).is_file()]
