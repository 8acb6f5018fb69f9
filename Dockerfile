# docker build -t rockslab .
# docker run --shm-size=8g -v "$PWD/results:/results" -v rockslab-scratch:/scratch rockslab
# docs/install.md has the rest.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates make python3 python3-venv \
 && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home --uid 1000 rockslab \
 && install -d -o rockslab -g rockslab /opt/rockslab /results /scratch

USER rockslab
WORKDIR /opt/rockslab
# The environment first, so that a change to the code does not fetch it again.
COPY --chown=rockslab environment.yml Makefile ./
COPY --chown=rockslab rockslab/bootstrap rockslab/bootstrap
RUN make .conda/.created && rm -rf ~/.cache
COPY --chown=rockslab . .
RUN make env && rm -rf build ~/.cache

ENV PATH=/opt/rockslab/.conda/bin:$PATH ROCKSLAB_RESULTS=/results ROCKSLAB_SCRATCH=/scratch
VOLUME /results /scratch
EXPOSE 8888
ENTRYPOINT ["/opt/rockslab/tools/docker-entrypoint"]
