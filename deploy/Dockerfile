FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap libseccomp2 nodejs npm \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 990 --user-group --home-dir /var/cache/thrice thrice \
    && install -d -o thrice -g thrice -m 700 /var/lib/thrice /var/cache/thrice

COPY . /opt/thrice
RUN UV_NO_CACHE=1 /opt/thrice/scripts/setup

ENV PATH=/opt/thrice/.venv/bin:$PATH THRICE_DATA=/var/lib/thrice THRICE_CACHE=/var/cache/thrice
USER thrice
EXPOSE 8000
ENTRYPOINT ["thrice"]
CMD ["serve", "--host", "0.0.0.0"]
