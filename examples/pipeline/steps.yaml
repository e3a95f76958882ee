# schema -+-> queries -+-> guide
#         +-> seed ----+
#
# A step receives the outputs of the steps that it needs, so queries and seed run side by side.
name: Lending library

steps:
  - name: schema
    task: Design a SQLite schema for a lending library, with books, members and loans.
    review_criteria: Has primary and foreign keys. A book cannot be on two open loans.
    output_file: schema.sql
    critical: true # Unless it is approved, the rest is skipped.

  - name: queries
    needs: [schema]
    task: Write queries for this schema that list overdue loans and the ten most borrowed books.
    output_file: queries.sql

  - name: seed
    needs: [schema]
    task: Write INSERT statements for this schema, with five books, three members and one overdue loan.
    output_file: seed.sql

  - name: guide
    needs: [queries, seed]
    task: Explain in under 200 words what each query returns on this sample data.
    output_file: guide.md
