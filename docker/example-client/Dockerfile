FROM python:3.13.7-slim-bookworm
WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir --requirement requirements.txt
COPY stand_in.py .
USER 65532:65532
ENTRYPOINT ["python", "stand_in.py"]
