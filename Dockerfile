# Grades a class confined, on any machine that runs Linux containers. See docs/installing.md.
FROM debian:trixie-slim

# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap libseccomp2 python3 python3-venv \
    && rm -rf /var/lib/apt/lists/*

# The course's libraries beyond NumPy, SciPy and Matplotlib, as in --build-arg LIBRARIES="pandas scikit-learn".
ARG LIBRARIES=""
# hadolint ignore=SC2086
RUN --mount=type=bind,target=/source \
    python3 -m venv /opt/grader \
    && /opt/grader/bin/pip install --no-cache-dir /source $LIBRARIES

# Any user id may be given with --user, and it has no home of its own for caches.
ENV PATH="/opt/grader/bin:$PATH" HOME=/tmp LANG=C.UTF-8
USER 1000:1000
WORKDIR /work
ENTRYPOINT ["grader"]
CMD ["--help"]
