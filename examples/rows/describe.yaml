# One prompt for each row of products.csv, and one file for each result.
name: "{{sku}}"
task: |
  Describe this product for a web shop, in about 50 words of Markdown under a heading.

  Name: {{product name}}
  Material: {{material}}
  Size: {{size}}
review_criteria: Gives the material and the size. Invents no other fact.
output_file: "{{sku}}.md"
