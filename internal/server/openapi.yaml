openapi: 3.1.0
info:
  title: Redraft
  version: "1"
  description: A job queue for work that a cheap model drafts and Claude reviews. Later releases may add fields and values.
security:
  - token: []

paths:
  /v1/batches:
    post:
      operationId: submitBatch
      summary: Store all of a task file or none of it, and return at once
      parameters:
        - name: Idempotency-Key
          in: header
          description: A key that was used before returns that batch, or 409 if the tasks differ.
          schema: {type: string, minLength: 1, maxLength: 256}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TaskFile"}
      responses:
        "200": {$ref: "#/components/responses/Batch"}
        "201": {$ref: "#/components/responses/Batch"}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: listBatches
      summary: Batches, newest first
      parameters:
        - {name: after, in: query, description: The `next` of the page before., schema: {type: string}}
        - {name: label, in: query, description: KEY=VALUE. Only the batches that have every label given., schema: {type: array, items: {type: string}, maxItems: 32}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}
      responses:
        "200":
          description: A page of batches.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/BatchPage"}
        default: {$ref: "#/components/responses/Error"}
  /v1/batches/{id}:
    parameters: [{$ref: "#/components/parameters/BatchID"}]
    get:
      operationId: getBatch
      summary: A batch's counts, its cost and what it waits for
      responses: &batch
        "200": {$ref: "#/components/responses/Batch"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteBatch
      summary: Remove a finished batch with its results, and free its key
      description: The answer is 409 while the batch is unfinished, which includes one with a held job.
      responses:
        "204": {description: The batch is gone.}
        default: {$ref: "#/components/responses/Error"}
  /v1/batches/{id}/results:
    parameters: [{$ref: "#/components/parameters/BatchID"}]
    get:
      operationId: getResults
      summary: A batch's jobs as they stand, in input order
      parameters:
        - {name: after, in: query, description: Skip the jobs up to this number., schema: {type: integer, minimum: 0, maximum: 1000000}}
        - {name: format, in: query, schema: {type: string, enum: [jsonl, csv], default: jsonl}}
        - {name: limit, in: query, description: Without it every job is sent., schema: {type: integer, minimum: 1, maximum: 1000000}}
        - {name: state, in: query, schema: {$ref: "#/components/schemas/State"}}
        - {name: unreviewed, in: query, description: Only the results that a spot check left out., schema: {type: boolean, default: false}}
      responses:
        "200":
          description: JSON Lines or CSV, with one job a line.
          content:
            application/x-ndjson:
              schema: {$ref: "#/components/schemas/Job"}
            text/csv:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /v1/batches/{id}/table:
    parameters: [{$ref: "#/components/parameters/BatchID"}]
    get:
      operationId: getTable
      summary: A table for people, with each input row and its results as they stand
      parameters:
        - {name: format, in: query, schema: {type: string, enum: [csv, xlsx], default: csv}}
      responses:
        "200":
          description: The file that --table writes.
          content:
            text/csv:
              schema: {type: string}
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
              schema: {type: string, format: binary}
        default: {$ref: "#/components/responses/Error"}
  /v1/batches/{id}/events:
    parameters: [{$ref: "#/components/parameters/BatchID"}]
    get:
      operationId: watchBatch
      summary: The batch at once and at each change, until it has finished
      responses:
        "200":
          description: Server-sent events. The data of each is a Batch.
          content:
            text/event-stream:
              schema: {type: string}
        "204":
          description: The Last-Event-ID shows that the caller has seen the batch finish.
        default: {$ref: "#/components/responses/Error"}
  /v1/batches/{id}/cancel:
    parameters: [{$ref: "#/components/parameters/BatchID"}]
    post:
      operationId: cancelBatch
      summary: Stop every job that has not ended
      responses: *batch
  /v1/batches/{id}/retry:
    parameters: [{$ref: "#/components/parameters/BatchID"}]
    post:
      operationId: retryBatch
      summary: Run the failed, skipped and cancelled jobs again
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                rejected: &rejected {type: boolean, description: Also give rejected jobs a new set of attempts.}
                unreviewed: &unreviewed {type: boolean, description: Also have the results that a spot check left out reviewed.}
      responses: *batch
  /v1/batches/{id}/approve:
    parameters: [{$ref: "#/components/parameters/BatchID"}]
    post:
      operationId: approveBatch
      summary: Approve many held jobs
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: Give either drafts or all.
              additionalProperties: false
              properties:
                drafts: {type: array, items: {$ref: "#/components/schemas/Draft"}, description: The drafts that the person saw.}
                all: {const: true, description: Approve whatever is held now.}
      responses:
        "200":
          description: How many jobs were approved, and which were not.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Approvals"}
        default: {$ref: "#/components/responses/Error"}
  /v1/batches/{id}/resume:
    parameters: [{$ref: "#/components/parameters/BatchID"}]
    post:
      operationId: resumeBatch
      summary: Have a paused batch try again at once, or do the rest after a trial
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                budget: {type: number, exclusiveMinimum: 0, description: The new total in dollars. Without it the old one stays.}
      responses: *batch
  /v1/jobs/{id}:
    parameters: [{$ref: "#/components/parameters/JobID"}]
    get:
      operationId: getJob
      summary: A job with every attempt
      responses: &job
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Error"}
  /v1/jobs/{id}/approve:
    parameters: [{$ref: "#/components/parameters/JobID"}]
    post:
      operationId: approveJob
      summary: Approve a held job, or a held or rejected job with a person's text
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                attempt: &attempt {type: integer, minimum: 1, description: The attempt that the person saw. With a newer draft the answer is 409.}
                digest: &digest {type: string, pattern: "^[0-9a-fA-F]{8,64}$", description: The digest of the draft that the person saw or its start. With another text the answer is 409.}
                text: {type: string, minLength: 1, description: "Takes the place of the draft, as an attempt whose model is person. If it fails the schema or the check, the job is held."}
      responses: *job
  /v1/jobs/{id}/reject:
    parameters: [{$ref: "#/components/parameters/JobID"}]
    post:
      operationId: rejectJob
      summary: Send a held job back to the worker, with one more attempt
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [feedback]
              properties:
                attempt: *attempt
                digest: *digest
                feedback: {type: string, description: What the worker should change.}
      responses: *job
  /v1/jobs/{id}/cancel:
    parameters: [{$ref: "#/components/parameters/JobID"}]
    post:
      operationId: cancelJob
      summary: Stop one job
      responses: *job
  /v1/jobs/{id}/retry:
    parameters: [{$ref: "#/components/parameters/JobID"}]
    post:
      operationId: retryJob
      summary: Run one job again, and the steps that used its output
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                rejected: *rejected
                unreviewed: *unreviewed
                feedback: {type: string, minLength: 1, description: "Send the job back with this feedback and one more attempt, however it ended."}
      responses: *job
  /healthz:
    get:
      operationId: getHealth
      summary: Whether the process is alive
      security: []
      responses:
        "200":
          description: It is. The store is not asked.
          content:
            application/json:
              schema: {type: object, properties: {status: {const: ok}}}
  /metrics:
    get:
      operationId: getMetrics
      summary: Prometheus metrics
      responses:
        "200":
          description: Every name starts with redraft_.
          content:
            text/plain:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /openapi.json:
    get:
      operationId: getOpenAPI
      summary: This document
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/json:
              schema: {type: object}
        default: {$ref: "#/components/responses/Error"}

webhooks:
  event:
    post:
      operationId: receiveEvent
      summary: What serving processes post to REDRAFT_WEBHOOK_URL, signed as Standard Webhooks
      security: []
      parameters:
        - {name: webhook-id, in: header, required: true, description: The same on every try., schema: {type: string}}
        - {name: webhook-timestamp, in: header, required: true, description: The time of this try in Unix seconds., schema: {type: string}}
        - {name: webhook-signature, in: header, required: true, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [type, timestamp, data]
              properties:
                timestamp: {type: string, format: date-time}
              oneOf:
                - properties:
                    type: {enum: [batch.finished, batch.paused]}
                    data: {$ref: "#/components/schemas/Batch"}
                - properties:
                    type: {const: job.held}
                    data:
                      type: object
                      required: [id, attempt, batch_name, labels]
                      properties:
                        id: {type: string}
                        attempt: {type: integer}
                        batch_name: {type: string}
                        labels: {$ref: "#/components/schemas/Labels"}
      responses:
        2XX: {description: The event is taken. After any other answer it is sent again.}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    BatchID: {name: id, in: path, required: true, description: A UUID., schema: {type: string}}
    JobID: {name: id, in: path, required: true, description: BATCH.N with N from 1., schema: {type: string}}
  responses:
    Batch:
      description: The batch.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Batch"}
    Job:
      description: The job.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Job"}
    Error:
      description: A refusal (4xx), or a store that cannot be used (503).
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}

  schemas:
    TaskFile:
      anyOf:
        - {$ref: "#/components/schemas/Document"}
        - {$ref: "#/components/schemas/OnlyTask"}
        - {type: array, items: {$ref: "#/components/schemas/Task"}}
    Document:
      type: object
      description: Give either tasks or steps.
      additionalProperties: false
      properties:
        tasks: {type: array, items: {$ref: "#/components/schemas/Task"}, description: Independent tasks.}
        steps: {type: array, items: {$ref: "#/components/schemas/Task"}, description: A pipeline.}
        defaults: {$ref: "#/components/schemas/Task"}
        <<: &batchFields
          rows: {type: array, minItems: 1, items: {type: object}, description: "The tasks or steps run once for each row, with {{column}} filled in."}
          name: {type: string, maxLength: 256, description: What lists call the batch. The limit is in bytes.}
          labels: {$ref: "#/components/schemas/Labels"}
          max_workers: {type: integer, minimum: 0, description: The most jobs that are queued or running at once.}
          priority: {type: string, enum: [high, normal, low], default: normal, description: "Free slots go to the highest, though a lower one still gets about a tenth."}
          budget: {type: number, exclusiveMinimum: 0, description: The batch's total in dollars.}
          spot_check: {type: [number, string], examples: [0.05, 5%], description: "Review a sample. With 95% confidence, at most this share of the jobs go out unreviewed and would have been rejected."}
          first: {type: integer, minimum: 1, description: "A trial: do this many tasks, then pause with a forecast."}
          reuse: {type: string, description: The id of a finished batch whose results are taken over where nothing has changed.}
    Task:
      type: object
      description: Each task needs `task`, of its own or from the defaults. `context_files` and `attachments` are refused.
      additionalProperties: false
      properties: &taskFields
        task: {type: string, description: What to make.}
        name: {type: string}
        system_prompt: {type: string, description: For the worker.}
        review_criteria: {type: string, description: Shown to the reviewer and the worker.}
        max_retries: {type: integer, minimum: 0, maximum: 20, description: Attempts after the first; 2 if unset.}
        auto_retry: {type: boolean, description: False allows one attempt only.}
        review: {type: boolean, description: False runs the worker alone.}
        require_approval: {type: boolean, description: Hold a draft that passed for a person.}
        model: {type: string, description: "NAME or PROVIDER:NAME."}
        escalate_to: {type: string, description: The model for the last attempt.}
        temperature: {type: number}
        max_tokens: {type: integer}
        reasoning_effort: {type: string}
        reviewer: {type: string, description: The model that reviews this task.}
        review_effort: {type: string, description: The reviewer's reasoning effort.}
        screener: {type: string, description: A cheap model that sends poor drafts back before the review.}
        output_file: {type: string, description: A relative file name. The draft is then the code in the reply.}
        output_files: {type: array, items: {type: string}, description: The files that the worker may write as names or globs.}
        output_schema: {type: object, description: A JSON Schema that each draft must fit. A file's name is refused.}
        check: {type: string, description: A shell command that must exit 0. The server needs --allow-checks.}
        files: {type: object, additionalProperties: {type: string}, description: File name to content for the check.}
        check_timeout: {type: string, examples: [90s]}
        use_previous_output: {type: boolean, description: A step also receives the output of the step before.}
        needs: {type: array, items: {type: string}, description: The earlier steps that a step waits for and receives.}
        critical: {type: boolean, description: Unless this step succeeds all that waits for it is skipped.}
    OnlyTask:
      type: object
      description: One task, with the fields of its batch beside its own. `name` is the task's.
      additionalProperties: false
      properties:
        <<: [*taskFields, *batchFields]

    BatchPage:
      type: object
      required: [batches, next]
      properties:
        batches: {type: array, items: {$ref: "#/components/schemas/Batch"}}
        next: {type: [string, "null"], description: The `after` of the next page.}
    Batch:
      type: object
      required: [id, name, state, priority, labels, reason, reason_code, total, counts, tokens, cost_usd, subscription_usd, set_aside_usd, created_at, report, processes]
      properties:
        id: {type: string}
        name: {type: string}
        state: {type: string, enum: [running, paused, finished], description: A paused batch cannot move until a person acts.}
        cancelled: {type: boolean, description: "True from a cancel of the whole batch until its retry, and otherwise absent."}
        reason: {type: [string, "null"], description: What the batch waits for.}
        reason_code:
          type: [string, "null"]
          examples: [rate_limit, usage_limit, outage, no_worker, no_reviewer, store_full, upgrade, auth, credit, model, setup, sandbox, budget, no_price, approval, trial]
        until: {type: string, format: date-time, description: When the wait is expected to end.}
        total: {type: integer}
        counts: {type: object, additionalProperties: {type: integer}, description: Jobs by state.}
        tokens: &tokens {$ref: "#/components/schemas/Tokens"}
        cost_usd: &cost {type: [number, "null"], description: Null if a model has no known price.}
        subscription_usd: &subscription {type: number, description: The list price of calls that a subscription covered.}
        set_aside_usd: {type: number, description: An estimate for calls that were cut off and may have been billed. It counts against the budget.}
        budget: {type: number}
        max_workers: {type: integer}
        priority: {type: string, enum: [high, normal, low]}
        labels: {$ref: "#/components/schemas/Labels"}
        created_at: &time {type: string, format: date-time}
        finished_at: *time
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        report: {$ref: "#/components/schemas/Report"}
        processes: {type: array, items: {$ref: "#/components/schemas/Process"}}
    Labels:
      type: object
      description: Texts to find the batch by. They change nothing about the work.
      maxProperties: 32
      propertyNames: {minLength: 1, maxLength: 64, pattern: "^[^=]*$"}
      additionalProperties: {type: string, maxLength: 256}
    Step:
      type: object
      required: [name, after]
      properties:
        name: {type: string}
        after: {type: array, items: {type: integer}, description: The numbers of the steps that it waits for.}
        critical: {type: boolean}
    Process:
      type: object
      required: [host, pid, slots, started_at]
      properties:
        host: {type: string}
        pid: {type: integer}
        slots: {type: object, additionalProperties: {type: integer}, description: Jobs at once by stage.}
        started_at: *time
    Report:
      type: object
      required: [approved_at_attempt, reviews_saved_by_checks, reviews_saved_by_repeats, reviews_saved_by_screener, reused, models, cost_per_approved_usd, reviewer_alone_estimate_usd]
      properties:
        approved_at_attempt: {type: array, items: {type: integer}, description: Approved and completed jobs by attempt.}
        reviews_saved_by_checks: {type: integer}
        reviews_saved_by_repeats: {type: integer}
        reviews_saved_by_screener: {type: integer}
        reused: {type: integer, description: The jobs that took over a draft of an earlier batch.}
        spot_check: {$ref: "#/components/schemas/SpotCheck"}
        forecast: {$ref: "#/components/schemas/Forecast"}
        models: {type: array, items: {$ref: "#/components/schemas/ModelUsage"}}
        cost_per_approved_usd: *cost
        advice: {type: array, items: {type: string}, description: "After a loss or a thin gain, the one or two settings that would have saved the most"}
        reviewer_alone_estimate_usd: {type: [number, "null"], description: What the reviewer's model would have cost for writing the final drafts itself.}
    SpotCheck:
      type: object
      required: [rate, bound, sample_chance, sampled, rejected, strikes, unreviewed, strike_limit, struck_out]
      properties:
        rate: {type: number, description: The share that was asked for.}
        bound: {type: integer, description: "With 95% confidence, no more unreviewed results than this would have been rejected."}
        sample_chance: {type: number}
        sampled: {type: integer}
        rejected: {type: integer, description: The samples that the reviewer rejected.}
        strikes: {type: integer, description: The samples that were rejected or got no verdict.}
        unreviewed: {type: integer}
        strike_limit: {type: integer}
        struck_out: {type: boolean, description: Every further draft is reviewed.}
    Forecast:
      type: object
      description: An estimate of the whole batch, after a trial.
      required: [cost_usd, subscription_usd, seconds]
      properties:
        cost_usd: *cost
        subscription_usd: *subscription
        seconds: {type: number}
    ModelUsage:
      type: object
      required: [stage, model, calls, tokens, cost_usd, subscription_usd]
      properties:
        stage: {$ref: "#/components/schemas/Stage"}
        model: {type: string}
        calls: {type: integer}
        tokens: *tokens
        cost_usd: *cost
        subscription_usd: *subscription

    Job:
      type: object
      required: [id, name, state, approved, attempts, final_output, worker_output, feedback, improved_output, task, error, tokens, cost_usd, subscription_usd, history]
      properties:
        id: {type: string}
        name: {type: string}
        state: {$ref: "#/components/schemas/State"}
        stage: {$ref: "#/components/schemas/Stage"}
        approved: {type: boolean}
        unreviewed: {type: boolean, description: The job is completed and the spot check left it out.}
        reused_from: {type: string, description: The earlier job whose draft this one took over.}
        attempts: {type: integer, description: The number of drafts.}
        final_output: {type: string, description: A draft of the worker's. Use it only if the job is approved or completed.}
        worker_output: {type: string, description: The last raw reply.}
        feedback: {type: string}
        improved_output: {type: [string, "null"], description: The reviewer's suggestion. Nothing has checked it.}
        step: {type: integer}
        step_name: {type: string}
        row: {type: object}
        task: {type: string}
        review_criteria: {type: string}
        output_file: {type: string}
        attachments: {type: array, items: {type: string}, description: The images and PDFs that the models were shown.}
        data: {description: The final output as JSON if it fits the task's output_schema.}
        files: {type: object, additionalProperties: {type: string}, description: The whole content of each file that the final output changes.}
        diff: {type: string, description: That change as a unified diff.}
        error: {type: [string, "null"]}
        tokens: *tokens
        cost_usd: *cost
        subscription_usd: *subscription
        history: {type: array, items: {$ref: "#/components/schemas/Attempt"}}
    Attempt:
      type: object
      required: [attempt, draft, digest, model, tokens, cost_usd, subscription_usd, started_at, finished_at, check, verdict]
      properties:
        attempt: {type: integer}
        draft: {type: string}
        digest: {type: string, description: The SHA-256 of the draft in hex.}
        model: {type: string}
        resolved_model: &resolved {type: string, description: "The model that answered for an alias, if the provider named it."}
        tokens: *tokens
        cost_usd: *cost
        subscription_usd: *subscription
        started_at: *time
        finished_at: *time
        host: &host {type: string, description: With pid it names the process that made the call.}
        pid: {type: integer}
        flaw: {type: string, description: Why the reply was unfit to check or review.}
        repeat_of: {type: integer, description: The earlier attempt with the same draft.}
        check: {anyOf: [{$ref: "#/components/schemas/CheckResult"}, {type: "null"}]}
        screen: {$ref: "#/components/schemas/Verdict"}
        screen_call: {$ref: "#/components/schemas/Call"}
        screen_error: {type: string, description: Why the screener gave no verdict.}
        verdict: {anyOf: [{$ref: "#/components/schemas/Verdict"}, {type: "null"}]}
        review: {$ref: "#/components/schemas/Call"}
        person: {$ref: "#/components/schemas/Verdict"}
    CheckResult:
      type: object
      required: [passed, exit_code, output, seconds]
      properties:
        passed: {type: boolean}
        exit_code: {type: integer}
        timed_out: {type: boolean}
        output: {type: string}
        seconds: {type: number}
    Draft:
      type: object
      additionalProperties: false
      required: [job, digest]
      properties:
        job: {type: string, description: The job's id.}
        digest: {type: string, pattern: "^[0-9a-fA-F]{8,64}$", description: The draft's digest or its start.}
        attempt: {type: integer, minimum: 1}
    Approvals:
      type: object
      required: [approved, refused]
      properties:
        approved: {type: integer}
        refused: {type: array, items: {$ref: "#/components/schemas/Refusal"}}
    Refusal:
      type: object
      required: [job, reason]
      properties:
        job: {type: string}
        reason: {type: string}
    Verdict:
      type: object
      required: [feedback, approved]
      properties:
        feedback: {type: string}
        approved: {type: boolean}
        improved_output: {type: string}
    Call:
      type: object
      required: [model, tokens, cost_usd, subscription_usd, started_at, finished_at]
      properties:
        model: {type: string}
        resolved_model: *resolved
        tokens: *tokens
        cost_usd: *cost
        subscription_usd: *subscription
        started_at: *time
        finished_at: *time
        host: *host
        pid: {type: integer}
    Tokens:
      type: object
      required: [input, output]
      properties:
        input: {type: integer}
        output: {type: integer}
        cached: {type: integer, description: The part of input that was read from a cache.}
        cache_write: {type: integer, description: The part of input that was written to a cache.}
        reasoning: {type: integer, description: Part of output.}
    State:
      type: string
      enum: [waiting, queued, running, held, approved, completed, rejected, failed, skipped, cancelled]
    Stage:
      type: string
      enum: [generate, check, screen, review]

    Error:
      type: object
      required: [error]
      properties:
        error:
          type: object
          required: [code, message]
          properties:
            code:
              type: string
              enum: [invalid, unauthorized, forbidden, not_found, method_not_allowed, too_slow, conflict, too_large, unavailable]
            message: {type: string, description: The cause and the fix.}
