# A fleet on one host. Copy .env.example to .env, set CLAUDE_CODE_OAUTH_TOKEN in it, and run
#
#   docker compose up --detach --build --scale worker=2
#
# docs/deploy.md has the rest, and what checks need.
#
# A variable with no value here comes from the shell or .env, and stays unset if neither has it.
# ${A:+${B:-}} passes B only if A is set; Redraft takes an empty setting as unset.
name: redraft

x-service: &service
  restart: unless-stopped
  depends_on:
    redis:
      condition: service_healthy
  # Redraft gives calls in flight 30 s, and their last commits 3 s more.
  stop_grace_period: 45s
  read_only: true
  tmpfs:
    - /tmp:exec
    - /home/redraft:uid=10001,gid=10001,mode=0700
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  logging:
    driver: local # It rotates.

x-models: &models
  <<: *service
  build:
    context: .
    target: models
  # The name for a model server on the host, as localhost is the container itself.
  extra_hosts: [host.docker.internal:host-gateway]

x-store: &store
  # Never the URL in .env, which is for commands on the host.
  REDRAFT_REDIS_URL: redis://redis:6379
  REDRAFT_NAMESPACE:
  REDRAFT_KEEP:

# The worker needs Claude too: it drafts with claude:haiku when no provider has a key, and a task may
# name a claude model or escalate to one.
x-claude: &claude
  CLAUDE_CODE_OAUTH_TOKEN:
  REDRAFT_CLAUDE_AUTH:
  REDRAFT_CLAUDE_HEADROOM:
  ANTHROPIC_API_KEY: ${REDRAFT_CLAUDE_AUTH:+${ANTHROPIC_API_KEY:-}}
  ANTHROPIC_AUTH_TOKEN: ${REDRAFT_CLAUDE_AUTH:+${ANTHROPIC_AUTH_TOKEN:-}}
  ANTHROPIC_BASE_URL:

# Claude through Bedrock, Vertex or Foundry. A credential is passed only with its switch.
x-clouds: &clouds
  ANTHROPIC_DEFAULT_HAIKU_MODEL:
  ANTHROPIC_DEFAULT_SONNET_MODEL:
  ANTHROPIC_DEFAULT_OPUS_MODEL:
  CLAUDE_CODE_USE_BEDROCK:
  AWS_REGION:
  ANTHROPIC_BEDROCK_BASE_URL:
  AWS_ACCESS_KEY_ID: ${CLAUDE_CODE_USE_BEDROCK:+${AWS_ACCESS_KEY_ID:-}}
  AWS_SECRET_ACCESS_KEY: ${CLAUDE_CODE_USE_BEDROCK:+${AWS_SECRET_ACCESS_KEY:-}}
  AWS_SESSION_TOKEN: ${CLAUDE_CODE_USE_BEDROCK:+${AWS_SESSION_TOKEN:-}}
  AWS_BEARER_TOKEN_BEDROCK: ${CLAUDE_CODE_USE_BEDROCK:+${AWS_BEARER_TOKEN_BEDROCK:-}}
  CLAUDE_CODE_USE_VERTEX:
  CLOUD_ML_REGION:
  ANTHROPIC_VERTEX_PROJECT_ID:
  ANTHROPIC_VERTEX_BASE_URL:
  GOOGLE_APPLICATION_CREDENTIALS: # A path in the container, so mount the file there.
  CLAUDE_CODE_USE_FOUNDRY:
  ANTHROPIC_FOUNDRY_RESOURCE:
  ANTHROPIC_FOUNDRY_BASE_URL:
  AZURE_TENANT_ID:
  AZURE_CLIENT_ID:
  ANTHROPIC_FOUNDRY_API_KEY: ${CLAUDE_CODE_USE_FOUNDRY:+${ANTHROPIC_FOUNDRY_API_KEY:-}}
  ANTHROPIC_FOUNDRY_AUTH_TOKEN: ${CLAUDE_CODE_USE_FOUNDRY:+${ANTHROPIC_FOUNDRY_AUTH_TOKEN:-}}
  AZURE_CLIENT_SECRET: ${CLAUDE_CODE_USE_FOUNDRY:+${AZURE_CLIENT_SECRET:-}}

x-providers: &providers
  REDRAFT_BASE_URL:
  OPENAI_BASE_URL:
  OPENAI_API_BASE:
  AZURE_OPENAI_ENDPOINT:
  OLLAMA_HOST:
  REDRAFT_PRICES:

x-webhook: &webhook
  REDRAFT_WEBHOOK_URL:
  REDRAFT_WEBHOOK_SECRET:

services:
  redis:
    image: redis:7.4-alpine
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    user: redis
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    ports: ["127.0.0.1:${REDRAFT_REDIS_PORT:-6379}:6379"]
    volumes: [redis:/data]
    healthcheck:
      # While Redis loads its data, redis-cli prints an error and still exits 0.
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      start_period: 5m

  worker:
    <<: *models
    command: [worker]
    environment:
      <<: [*store, *claude, *clouds, *providers, *webhook]
      WORKER_MODEL:
      REDRAFT_WORKER_CONCURRENCY:
      REDRAFT_WORKER_RPM:
      REDRAFT_WORKER_TIMEOUT:
      REDRAFT_WORKER_EXTRA_BODY:
      REDRAFT_SANDBOX:
      REDRAFT_API_KEY:
      REDRAFT_HEADERS:
      OPENAI_API_KEY:
      AZURE_OPENAI_API_KEY:
      OPENROUTER_API_KEY:
      GEMINI_API_KEY:

  reviewer:
    <<: *models
    command: [reviewer]
    environment:
      <<: [*store, *claude, *clouds, *providers, *webhook]
      REVIEWER_MODEL:
      REDRAFT_REVIEWER_CONCURRENCY:
      REDRAFT_REVIEWER_RPM:
      REDRAFT_REVIEWER_TIMEOUT:
      REDRAFT_REVIEWER_EXTRA_BODY:
      # The default reviewer is Claude, which needs none of these. If tasks name another provider's
      # model as their reviewer, set REVIEWER_MODEL, if only to claude:sonnet.
      REDRAFT_API_KEY: ${REVIEWER_MODEL:+${REDRAFT_API_KEY:-}}
      REDRAFT_HEADERS: ${REVIEWER_MODEL:+${REDRAFT_HEADERS:-}}
      OPENAI_API_KEY: ${REVIEWER_MODEL:+${OPENAI_API_KEY:-}}
      AZURE_OPENAI_API_KEY: ${REVIEWER_MODEL:+${AZURE_OPENAI_API_KEY:-}}
      OPENROUTER_API_KEY: ${REVIEWER_MODEL:+${OPENROUTER_API_KEY:-}}
      GEMINI_API_KEY: ${REVIEWER_MODEL:+${GEMINI_API_KEY:-}}

  dashboard:
    <<: *service
    build:
      context: .
      target: redraft
    command: [serve, --no-work, --listen, "0.0.0.0:8484"]
    ports: ["127.0.0.1:${REDRAFT_DASHBOARD_PORT:-8484}:8484"]
    environment:
      <<: *store
      REDRAFT_HTTP_TOKEN:
      # It calls no model. These are for its estimates, and to tell which results a batch may reuse.
      WORKER_MODEL:
      REVIEWER_MODEL:
      REDRAFT_PRICES:
    healthcheck:
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8484/healthz"]
      interval: 10s

volumes:
  redis:
