# Triton, serving the encoders.
# From the repository's root: docker build -f deploy/docker/embed.Dockerfile -t grab-embed .
FROM python:3.11.13-slim-bookworm

# --build-arg GPU=1 brings torch with CUDA. BEiT-3 needs it, even on a CPU.
ARG GPU
COPY deploy/requirements/embed${GPU:+-gpu}.txt /requirements.txt
RUN pip install --no-cache-dir --no-deps -r /requirements.txt
# Where the wheel's build gets the web app's libraries.
ARG NPM_CONFIG_REGISTRY=https://registry.npmjs.org
RUN --mount=target=/source pip install --no-cache-dir --no-deps /source/. \
    && python -m grab_embed.triton.server

# Where some platforms, GKE among them, mount the GPU's driver.
ENV PATH=$PATH:/usr/local/nvidia/bin LD_LIBRARY_PATH=/usr/local/nvidia/lib64 NVIDIA_DRIVER_CAPABILITIES=compute,utility
ENV HOME=/tmp
USER 10001:10001
CMD ["grab", "run", "embed", "--host", "0.0.0.0"]
