# Build from the project's root: docker build -f deploy/Dockerfile .
FROM python:3.12-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/owlsmith \
    && /opt/owlsmith/bin/pip install --no-cache-dir -c /source/constraints.txt "/source[anthropic,cluster,owl]"

FROM python:3.12-slim-bookworm
RUN useradd --uid 10001 --create-home owlsmith \
    && install -d -o owlsmith -g owlsmith /var/lib/owlsmith /var/lib/owlsmith/artifacts
COPY --from=build /opt/owlsmith /opt/owlsmith
COPY deploy/aegra.json deploy/graphs.py /etc/owlsmith/
ENV PATH=/opt/owlsmith/bin:$PATH \
    OWLSMITH_HOME=/var/lib/owlsmith/home \
    OWLSMITH_ARTIFACTS=/var/lib/owlsmith/artifacts
USER 10001:10001
WORKDIR /home/owlsmith
EXPOSE 2026
HEALTHCHECK --start-period=90s --timeout=20s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:2026/health')"]
# Every address of the container. What the host publishes is the compose file's choice.
CMD ["owlsmith", "worker", "/etc/owlsmith/aegra.json", "--host", "0.0.0.0"]
