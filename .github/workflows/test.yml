name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install bubblewrap, and let it make the user namespace that Ubuntu forbids by default
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap libseccomp2
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make test

  tour:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.10", "3.x"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install . psutil
      - run: python -m pytest tests/systems/tour.py

  docker:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - run: docker build --tag pac-grader .
      - name: Grade the samples confined, into a folder that the user owns
        run: |
          docker run --rm --init --network none --user "$(id -u):$(id -g)" --volume "$PWD:/work" \
            pac-grader batch reference/pac/samples --out out
          test -O out/scores.csv
          jq --exit-status '.score == 100 and (.protections | index("landlock"))' out/results/sample-loops_100.json
