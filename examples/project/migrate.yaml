workspace: app
each: "*.py"
task: In {{path}}, replace %-formatting with f-strings. Change nothing else.
review_criteria: Every string that the code makes is the same as before.
output_files: ["{{path}}"]
check: python3 -B -m unittest discover tests
final_check: python3 -B -m unittest discover tests
