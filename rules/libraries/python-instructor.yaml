name: instructor
title: Instructor
language: python
modules: [instructor]
checked: ""

steps:
  - call: ["{from_*,patch,apatch,Instructor,AsyncInstructor}.**.{create,create_with_completion,create_partial,create_iterable}"]

wraps: ["from_*", patch, apatch]
