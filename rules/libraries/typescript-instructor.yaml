name: instructor
title: Instructor
language: typescript
modules: ["@instructor-ai/instructor"]
checked: "@instructor-ai/instructor 1.7.0"

steps:
  - call: [completions.create]
