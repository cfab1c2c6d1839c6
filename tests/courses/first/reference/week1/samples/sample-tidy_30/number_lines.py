import logging
import sys
from pathlib import Path

logging.basicConfig(stream=sys.stdout, format="%(message)s", level=logging.INFO)
if len(sys.argv) != 3 or not Path(sys.argv[1]).is_file():
    print("No such file", file=sys.stderr)
    raise SystemExit(1)
lines = Path(sys.argv[1]).read_text().splitlines()
Path(sys.argv[2]).write_text("\r\n".join(f"{n}: {line}" for n, line in enumerate(lines, 1)))
Path("run.log").write_text("done")
logging.info("%d lines", len(lines))
