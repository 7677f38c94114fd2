# From the checkout's root: docker build -f deploy/Dockerfile -t sotto .
FROM rust:1-slim-bookworm AS rust

FROM node:22-bookworm AS build
COPY --from=rust /usr/local/cargo /usr/local/cargo
COPY --from=rust /usr/local/rustup /usr/local/rustup
ENV CARGO_HOME=/usr/local/cargo RUSTUP_HOME=/usr/local/rustup PATH=/usr/local/cargo/bin:$PATH
WORKDIR /src
COPY . .
RUN npm pack --pack-destination /tmp
WORKDIR /opt/sotto
RUN echo '{"allowScripts":{"better-sqlite3":true,"bufferutil":false}}' >package.json && npm install /tmp/sotto-*.tgz

FROM node:22-bookworm-slim
# On the host's network, a user other than root needs this to open port 443.
RUN apt-get update \
  && apt-get install -y --no-install-recommends libcap2-bin \
  && rm -rf /var/lib/apt/lists/* \
  && setcap cap_net_bind_service=+ep /usr/local/bin/node \
  && install -d -o node -g node -m 700 /var/lib/sotto/data
COPY --from=build /opt/sotto /opt/sotto
ENV PATH=/opt/sotto/node_modules/.bin:$PATH
USER node
# Every command finds its data folder at ./data.
WORKDIR /var/lib/sotto
VOLUME /var/lib/sotto/data
ENTRYPOINT ["sotto"]
# Docker would restart a server that exits with 78, and a CA allows few failed orders an hour.
CMD ["serve", "--hold"]
