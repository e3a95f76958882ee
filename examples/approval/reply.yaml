# A draft that the reviewer approves is still held until a person approves it too.
name: Reply to a complaint
task: |
  Reply to this customer, following the refund policy.

  "My lamp came 12 days ago with a cracked foot. I want my money back, and I am not paying to return it."
context_files: [policy.md]
review_criteria: Promises only what the policy allows. Under 120 words.
require_approval: true
