name: instructor
title: Instructor
language: python
modules: [instructor]
checked: instructor 1.18.0

steps:
  - call: ["{from_*,*patch,*Instructor}.**.{create,create_with_completion,create_partial,create_iterable}"]

wraps: ["from_*", patch, apatch]
