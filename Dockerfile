FROM python:3.12-slim

# The sandbox builds its system-call filter with libseccomp.
RUN apt-get update && apt-get install -y --no-install-recommends libseccomp2 && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home --uid 1000 curator

USER 1000
ENV HOME=/home/curator
WORKDIR /home/curator

COPY --chown=1000 . app
RUN python -m venv venv && venv/bin/pip install --no-cache-dir --constraint app/constraints.txt "./app[server]"

EXPOSE 7860
CMD ["venv/bin/curator-tui", "serve", "--host", "0.0.0.0", "--port", "7860"]
