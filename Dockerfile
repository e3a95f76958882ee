# Two images: "redraft" is the program alone, and "models", the default, can also run Claude Code
# and checks. docs/deploy.md says how to use them.

FROM --platform=$BUILDPLATFORM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
ARG TARGETARCH
RUN GOARCH=$TARGETARCH make build VERSION="$VERSION"

# The package holds a native program, so Node is needed only to fetch it.
FROM node:22-trixie-slim AS claude
ARG CLAUDE_CODE_VERSION=2.1.328
RUN npm install --prefix /npm "@anthropic-ai/claude-code@$CLAUDE_CODE_VERSION" \
    && cp -L /npm/node_modules/.bin/claude /claude \
    && /claude --version

FROM debian:trixie-slim AS redraft
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home redraft
COPY --from=build /src/bin/redraft /usr/local/bin/
USER 10001:10001
WORKDIR /home/redraft
# Tini reaps what checks and claude leave behind. It signals Redraft alone, so calls in flight finish.
ENTRYPOINT ["tini", "--", "redraft"]
CMD ["--help"]

FROM redraft AS models
USER root
# Add the toolchains that your checks need here.
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap python3 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=claude /claude /usr/local/bin/
USER 10001:10001
