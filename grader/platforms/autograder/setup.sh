#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image. The system's Python stays as it is.
set -euo pipefail
cd "$(dirname "$0")"

if ! python3 -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3-venv libseccomp2
fi
# Beside source/, not in it: student code may read the libraries, but nothing of the course.
umask 022
python3 -m venv ../venv
../venv/bin/pip install --requirement requirements.txt
