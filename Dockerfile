FROM python:3.11-slim

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && rm -r /source \
    && useradd --create-home juncture \
    && install --directory --owner juncture --mode 700 /data

USER juncture
WORKDIR /home/juncture
ENV JUNCTURE_DATA=/data PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["juncture", "serve", "--host", "0.0.0.0"]
