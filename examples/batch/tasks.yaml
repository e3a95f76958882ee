# Independent tasks that run side by side. One's failure touches no other.
name: Launch copy

defaults:
  system_prompt: You write for Tally, an app that splits household bills. Use plain words.
  review_criteria: Keeps to the length. Claims nothing that the task does not state.

tasks:
  - name: Release note
    task: In three sentences, announce that bills can now repeat every month.

  - name: Error message
    task: In under 20 words, tell a user that the shares of a bill add up to more than its total, and what to do.
    max_retries: 4

  - name: Subject lines
    task: List five subject lines for an email about repeating bills.
    review: false # A person will pick one anyway.
