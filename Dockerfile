FROM python:3.11-slim AS build
RUN python -m venv /opt/sluice
ENV PATH=/opt/sluice/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY requirements.txt ./
RUN pip install --no-deps --requirement requirements.txt
COPY . .
# With EXTRAS=[models], the image has the encoder and spaCy too.
ARG EXTRAS=""
RUN pip install --constraint requirements.txt ".${EXTRAS}"

FROM python:3.11-slim
RUN useradd --create-home --uid 10001 sluice && install -d -o sluice -g sluice -m 700 /data
COPY --from=build /opt/sluice /opt/sluice
ENV PATH=/opt/sluice/bin:$PATH SLUICE_HOME=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000, 10); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
CMD ["sluice", "serve", "--host", "0.0.0.0", "--port", "8000"]
