# The full image has the C++ compiler that hmmlearn needs.
FROM python:3.14 AS build
COPY . /source
RUN python -m venv /opt/juncture \
    && /opt/juncture/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.14-slim
COPY --from=build /opt/juncture /opt/juncture
RUN useradd --create-home juncture && install --directory --owner juncture --mode 700 /data

USER juncture
WORKDIR /home/juncture
ENV PATH=/opt/juncture/bin:$PATH JUNCTURE_DATA=/data PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["juncture", "serve", "--host", "0.0.0.0"]
