# Three new columns for each row of products.xlsx, from its cells and its picture.
name: "{{sku}}"
task: Write the shop's listing for the {{name}}, made of {{material}}. It costs {{price}}.
review_criteria: The colour and the legs are those of the picture. Invents no fact.
attachments: "{{photo}}"
output_schema: listing.json
