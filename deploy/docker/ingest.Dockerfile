# A Celery worker that finds shots and keyframes, speech and on-screen text.
# From the repository's root: docker build -f deploy/docker/ingest.Dockerfile -t grab-ingest .
FROM python:3.11.13-slim-bookworm

COPY deploy/requirements/ingest.txt /requirements.txt
RUN pip install --no-cache-dir --no-deps -r /requirements.txt
# Where the wheel's build gets the web app's libraries.
ARG NPM_CONFIG_REGISTRY=https://registry.npmjs.org
RUN --mount=target=/source pip install --no-cache-dir --no-deps /source/.

ENV HOME=/tmp
USER 10001:10001
CMD ["grab", "run", "ingest", "--host", "0.0.0.0"]
