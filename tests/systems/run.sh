#!/usr/bin/env bash
# Runs tour.py on each named system, or on all of them. It makes their environments in FOLDER, and keeps them.
# Usage, from the project's folder: tests/systems/run.sh FOLDER [own | oldest | newest | conda | windows]...
set -euo pipefail
unset PYTHONDONTWRITEBYTECODE

mkdir -p "$1"
folder=$(cd "$1" && pwd)
shift
[ $# -gt 0 ] || set -- own oldest newest conda windows
oldest=$(sed -n 's/^requires-python = ">=\(.*\)"/\1/p' pyproject.toml)

# Makes the environment $home from conda-forge's packages, unless it is there.
from_conda() {
    [ -d "$home" ] || micromamba create --quiet --yes --prefix "$home" --channel conda-forge "$@"
}

# Each of these makes its system in $home, and sets `python` to the command that starts it.
own() {
    [ -d "$home" ] || "${PYTHON:-python3}" -m venv "$home"
    python=("$home/bin/python")
}

oldest() {
    from_conda "python=$oldest" pip
    python=("$home/bin/python")
}

newest() {
    latest=$(micromamba search --channel conda-forge python | awk '$1 == "Version" && $2 ~ /^3/ { print $2 }')
    from_conda "python=$latest" pip
    python=("$home/bin/python")
}

conda() {
    from_conda python pip
    python=("$home/bin/python")
}

# Wine 8 lacks calls that Python 3.12 and NumPy 2 make, so this has the oldest Python and NumPy 1.
windows() {
    from_conda --platform win-64 "python=$oldest"
    rm -rf "${home:?}/lib"  # micromamba adds it beside Lib, and Wine would take one for the other
    echo "numpy<2" >"$home/constraints.txt"
    export WINEPREFIX="$folder/wine" WINEPATH="$home;$home/Library/bin" WINEDEBUG=-all LC_ALL=C.UTF-8
    export PIP_CONSTRAINT="$home/constraints.txt"
    python=(wine "$home/python.exe")
    # Wine 8 says that it is Windows 7, though its pipes behave as later ones do. Python's process pools then hang.
    wine winecfg -v win10
    # Libraries written in Rust ask for random bytes by a name that Wine 8 lacks. This forwards it to the older name.
    echo "EXPORTS ProcessPrng = advapi32.SystemFunction036" >"$home/random.def"
    ld -m i386pep --shared --entry 0 -o "$home/bcryptprimitives.dll" "$home/random.def"
    [ -d "$home/Lib/site-packages/pip" ] || "${python[@]}" -m ensurepip >/dev/null
    # Some editors leave this in the registry, where Python looks up a file's type.
    wine reg add 'HKCR\.js' /v "Content Type" /d text/plain /f >/dev/null
}

tour() {
    home="$folder/$1"
    "$1"
    version=$("${python[@]}" -VV)
    if grep -qxF "$version" "$folder/passed"; then
        echo "$1 is $version, which has just passed."
        return
    fi
    echo "$1 is $version"
    "${python[@]}" -m pip install --quiet --no-warn-script-location . psutil 2>&1 | sed '/^WARNING/d'
    "${python[@]}" -m pytest -q --tb=short -p no:cacheprovider tests/systems/tour.py
    echo "$version" >>"$folder/passed"
}

: >"$folder/passed"
failed=()
for system in "$@"; do
    set +e  # one system's failure does not stop the others
    # Windows' Python under Wine starts only if its input and output are pipes or terminals.
    : | (set -e; tour "$system") 2>&1 | cat
    [ "${PIPESTATUS[1]}" = 0 ] || failed+=("$system")
    set -e
done
echo "Failed: ${failed[*]:-none}. It took $SECONDS s."
[ ${#failed[@]} = 0 ]
