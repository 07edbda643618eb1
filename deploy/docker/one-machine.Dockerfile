# All of GRAB in one container. Mount a volume at /data.
# From the repository's root: docker build -f deploy/docker/one-machine.Dockerfile -t grab-one-machine .
FROM python:3.11.13-slim-bookworm

COPY deploy/requirements/one-machine.txt /requirements.txt
RUN pip install --no-cache-dir --no-deps -r /requirements.txt
# Where the wheel's build gets the web app's libraries.
ARG NPM_CONFIG_REGISTRY=https://registry.npmjs.org
RUN --mount=target=/source pip install --no-cache-dir --no-deps /source/. \
    && install -d -o 10001 -g 10001 /data

ENV HOME=/data GRAB_DATA=/data/library
VOLUME /data
EXPOSE 8000
USER 10001:10001
CMD ["grab", "serve", "--host", "0.0.0.0"]
