FROM python:3.11-slim
WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .
RUN useradd --create-home ridelens && install -d -o ridelens -m 700 /data
USER ridelens
WORKDIR /data
ENV RIDELENS_HOME=/data
VOLUME /data
EXPOSE 8050
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8050/health')"]
CMD ["gunicorn", "--bind", "0.0.0.0:8050", "--workers", "2", "--threads", "8", "--no-control-socket", "ridelens.wsgi:server"]
