name: aws-durable
title: AWS Lambda durable functions
language: python
modules: [aws_durable_execution_sdk_python]
package: aws-durable-execution-sdk-python
checked: aws-durable-execution-sdk-python 3.0.1

engine:
  workflow: {decorators: [durable_execution, durable_with_child_context]}
  unit:
    calls: ["{DurableContext,durable_execution}.{step,invoke}"]
    decorators: [durable_step]
  advice: Lambda records a step whole. Keep the loop in the handler, and wrap each pass in its own `context.step`.

waits: [wait_for_callback]
