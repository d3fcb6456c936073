name: aws-durable
title: AWS Lambda durable functions
language: typescript
modules: ["@aws/durable-execution-sdk-js"]
package: "@aws/durable-execution-sdk-js"
checked: "@aws/durable-execution-sdk-js 2.6.0"

engine:
  workflow: {calls: [withDurableExecution]}
  unit: {calls: [step, invoke]}
  advice: Lambda records a step whole. Keep the loop in the handler, and wrap each pass in its own `context.step`.

waits: [waitForCallback]
