# See the prompts:  redraft run -f tasks.yaml --dry-run
# Run them:         redraft run -f tasks.yaml --out generated/
name: My first batch

# These apply to every task that does not set them itself.
defaults:
  max_retries: 2

tasks:
  - name: Slugs
    task: Write a Python function slugify(title) that turns a title into a URL slug.
    review_criteria: Has a docstring. Handles accents, repeated spaces and an empty title.
    output_file: slugify.py
    # A check runs in a sandbox before the review, and a draft that fails it costs no review:
    # check: python3 -c "from slugify import slugify; assert slugify('Olá  Mundo') == 'ola-mundo'"

  - name: Release note
    task: Announce in three sentences that our app now has a dark mode.
    review_criteria: Plain words, and no superlatives.
