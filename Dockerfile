FROM python:3.11-slim
ENV PYTHONUNBUFFERED=1 DATA_DIR=/data CACHE_DIR=/cache HF_HOME=/cache/hub
COPY requirements.txt /tmp/requirements.txt
RUN pip install --no-cache-dir -r /tmp/requirements.txt
COPY . /tmp/regulars
RUN pip install --no-cache-dir --no-deps /tmp/regulars \
    && useradd --system regulars \
    && install -d -o regulars -m 700 /data /cache
USER regulars
VOLUME ["/data", "/cache"]
EXPOSE 8000
ENTRYPOINT ["regulars"]
CMD ["serve", "--host", "0.0.0.0"]
